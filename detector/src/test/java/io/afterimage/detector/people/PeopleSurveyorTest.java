package io.afterimage.detector.people;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.core.Json;
import io.afterimage.detector.people.PeopleSurvey.Bearing;
import io.afterimage.rules.Identifier;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.OwnershipFile;
import io.afterimage.rules.Subject;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** All cases are model-labelled. */
class PeopleSurveyorTest {
  private static final String USERS = "users(id, email=EMAIL) ";
  private static final String DECLARED =
      "subjects: {user: {table: db.s.users, key: id, identifiers: {email: email}%s}}\n";
  private static final Map<Bearing, String> MARKS =
      Map.of(Bearing.HOLDS_UP, "!", Bearing.NAMED, "?", Bearing.NONE, "");

  private static PeopleSurvey survey(String tables, String file) {
    return new PeopleSurveyor(new TableSet(tables), parse(file)).survey();
  }

  private static Ownership parse(String file) {
    return OwnershipFile.read(Path.of("test"), file.getBytes(UTF_8), null).ownership();
  }

  /** A question mark stands before a table that is only asked about, and after what is not sure. */
  private static String inShort(PeopleSurvey survey) {
    return survey.people().stream()
        .map(
            people ->
                (people.likely() ? "" : "?") + people.subject().name() + inShort(people.subject()))
        .collect(joining(" "));
  }

  private static String inShort(Subject subject) {
    return inShort(subject.identifiers())
        + (subject.phoneRegion() == null ? "" : " in " + subject.phoneRegion())
        + (subject.where().fitsAll()
            ? ""
            : (subject.where().negated().isEmpty() ? " where " : " where not ")
                + subject.where().values())
        + (subject.scope() == null ? "" : " scope " + subject.scope())
        + subject.references().stream()
            .map(
                reference ->
                    " +"
                        + reference.column().toString().substring("db.s.".length())
                        + (reference.where().isEmpty() ? "" : reference.where().values())
                        + inShort(reference.identifiers()))
            .collect(joining());
  }

  private static String inShort(List<Identifier> identifiers) {
    return identifiers.stream()
        .map(each -> each.name() + ":" + Json.word(each.kind()) + (each.sure() ? "" : "?"))
        .collect(joining(" ", "(", ")"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          user_entity(id, email=EMAIL) | user_entity(email:email)
          users(id, c1=EMAIL, c2=PHONE, c3=STREET) | user(c1:email c2:phone c3:name)
          user(user_id, user_name=LOGIN_BYTES, user_email=EMAIL_BYTES) | user(user_email:email user_name:name)
          users(id, traits=EMAIL_JSON) | user(traits:email)
          wp_users(ID, user_login=LOGIN, user_pass=HASH, user_email=EMAIL, last_ip_address=IP) | wp_user(user_email:email user_login:name)
          users(id, username=LOGIN, password=HASH) | user(username:name)
          customers(customers_id, customers_firstname=GIVEN, customers_lastname=FAMILY, customers_email_address=EMAIL) | customer(customers_email_address:email customers_firstname+customers_lastname:name)
          kunden(nr, vorname=GIVEN, nachname=FAMILY, post=EMAIL, kennung=LOGIN, ort=Berlin) | kunden(post:email kennung:name vorname+nachname:name)
          klienci(nr, imie=GIVEN, nazwisko=FAMILY, poczta=INITIAL_EMAIL) | klienci(poczta:email imie+nazwisko:name)
          employees(id, email=EMAIL, manager=NEXT_EMAIL, office_phone=+14155550100) | employee(email:email)
          person(id) emails(id, person_id=key, address=EMAIL/EMAIL2) | person() +emails.person_id(address:email)
          konto(id) konto_mail(id, konto_id>konto, wert=EMAIL) | ?konto() +konto_mail.konto_id(wert:email)
          users(id, email=EMAIL2) party(id, name=NAME) reach(id, party>party, type=email/phone, value=EMAIL/PHONE) | user(email:email) ?party(name:name) +reach.party() +reach.party[email](value:email) +reach.party[phone](value:phone)
          org(id) users(id) meta(id, org_id>org, user_id=key, k=mail/theme, v=EMAIL/dark) | user() +meta.user_id() +meta.user_id[mail](v:email)
          org(id) kunden(id, post=EMAIL, full_name=NAME) meta(id, org_id>org, kunden_id>kunden, k=mail/theme, v=EMAIL2/dark) | kunden(post:email full_name:name) +meta.kunden_id() +meta.kunden_id[mail](v:email)
          user_auth(id, username=LOGIN, password=HASH, email=) | user_auth(email:email username:name)
          hosts(id, snmp_username=LOGIN, snmp_password=HASH) | ''
          empty_user_directory(id, cn_full_name=, cn_email=) | ?empty_user_directory()
          users(id) meta(id, user_id=key, attribute_name=mail/theme, attribute_value=EMAIL/dark) | user() +meta.user_id() +meta.user_id[mail](attribute_value:email)
          users(id) meta(id, user_id=key, k=mail/theme, v=EMAIL/dark) | user() +meta.user_id() +meta.user_id[mail](v:email)
          members(no, given=GIVEN, surname=FAMILY, mail=EMAIL2, card_no=CARD, born=DATE, salt=HASH) | member(mail:email given+surname:name card_no:token)
          members(no, title=Ms/Mr, surname=FAMILY, mail=EMAIL2) | member(mail:email)
          members(no, mobile=HOME_PHONE) sms(id, recipient=MSISDN) | member(mobile:phone) in GB
          members(no, mobile=HOME_PHONE) | member(mobile:phone)
          users(id, email=EMAIL, home_phone=PHONE, emergency_phone=HOME_PHONE) | user(email:email home_phone:phone)
          users(id, phone=PHONE, phone2=PHONE2, work_phone=PHONE2) | user(phone:phone phone2:phone? work_phone:phone)
          users(id, contact_phone=PHONE2, mobile=PHONE, alt_phone=PHONE2) | user(contact_phone:phone? mobile:phone alt_phone:phone?)
          users(id, email2=EMAIL, contact_phone=PHONE) | user(email2:email contact_phone:phone)
          users(id, email=EMAIL, phone_kin=PHONE, full_name=NAME, kin_name=KIN) | user(email:email full_name:name)
          users(id, corp_email=EMAIL, legal_name=NAME) | user(corp_email:email legal_name:name)
          kunden(nr, post=EMAIL, kennung=LOGIN, notfall_name=HASH, notfall_telefon=PHONE) | kunden(post:email kennung:name)
          users(c_id, c_email=EMAIL, c_phone=PHONE, c_full_name=NAME) | user(c_email:email c_phone:phone c_full_name:name)
          users(id, email=EMAIL) contacts(id, user_id>users, email=NEXT_EMAIL/STRANGER) | user(email:email) ?contact(email:email)
          users(id, login=LOGIN) emails(id, user_id>users, email=EMAIL) contacts(id, user_id>users, email=NEXT_EMAIL/STRANGER) | user(login:name) +emails.user_id(email:email) ?contact(email:email)
          users(id, email=EMAIL) customers(id, user_id>users, email=STRANGER/STRANGER) | customer(email:email) user(email:email)
          keyless_users(user_id, email=EMAIL) | ?keyless_user(email:email)
          newsletter(id, email=EMAIL) | ?newsletter(email:email)
          attachments(id, messageid=EMAIL) | ''
          events(id, ical_uid=MESSAGE_ID) | ''
          newsletter(id, login_id=EMAIL) | ?newsletter(login_id:email)
          orders(id, full_name=NAME, email=EMAIL, total=SUM) | ?order(email:email full_name:name)
          artist(id, name=NAME) clients(id, name=web) | ''
          """)
  void findsPeopleByTheirValues(String tables, String expected) {
    assertThat(inShort(survey(tables, "{}"))).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          email_address(id, uid=key, email=EMAIL/EMAIL2) | +email_address.uid(email:email)
          user_emails(id, user_id=key, email=EMAIL2) | +user_emails.user_id(email:email)
          skrzynki(id, wlasciciel_id=key, adres=EMAIL/EMAIL2) | +skrzynki.wlasciciel_id(adres:email)
          profiles(id, user_id>users, phone=PHONE, street=STREET) | +profiles.user_id(phone:phone street:name)
          user_accounts(user_id>users, phone=PHONE) | +user_accounts.user_id(phone:phone)
          meta(id, user_id=key, meta_key=phone/color/last_name, meta_value=PHONE/red/FAMILY) | +meta.user_id() +meta.user_id[phone](meta_value:phone) +meta.user_id[last_name](meta_value:name)
          meta(id, user_id=key, meta_key=referrer/color, meta_value=NEXT_EMAIL/red) | ''
          meta(id, user_id=key, name=phone/color, ref=HASH, value=PHONE/red) | +meta.user_id() +meta.user_id[phone](value:phone)
          meta(id, user_id=key, k=first_name/last_name/kin_phone, v=GIVEN/FAMILY/PHONE) | +meta.user_id() +meta.user_id[first_name+last_name](v:name) +meta.user_id[last_name](v:name)
          contact_points(id, user_id>users, channel=email, value=EMAIL2) | +contact_points.user_id() +contact_points.user_id[email](value:email)
          waivers(user_id>users, kin_name=KIN, kin_phone=PHONE) | ''
          next_of_kin(user_id>users, phone=PHONE) | ''
          badges(user_id>users, full_name=NAME, phone=PHONE) | +badges.user_id(phone:phone full_name:name)
          address_book(id, user_id>users, entry_street=STREET, entry_city=Leeds, entry_zip=LS1) | +address_book.user_id(entry_street:name)
          addresses(id, user_id>users, phone=PHONE, email=EMAIL2, street=STREET) | +addresses.user_id(email:email? phone:phone? street:name)
          profiles(id, user_id>users, phone=PHONE/PHONE2, street=STREET) | +profiles.user_id(phone:phone? street:name)
          meta(id, user_id=key, k=billing_phone/shipping_phone/color, v=PHONE/PHONE2/red) | +meta.user_id() +meta.user_id[billing_phone](v:phone) +meta.user_id[shipping_phone](v:phone?)
          invitations(id, user_id>users, email=STRANGER) | ''
          collected_addresses(id, user_id>users, email=STRANGER) | ''
          blocked_phones(id, user_id>users, phone=PHONE) | ''
          shop_phones(id, user_id>users, phone=PHONE) shop_orders(id) | +shop_phones.user_id(phone:phone)
          identities(id, user_id>users, name=NAME, email=EMAIL/EMAIL2) | +identities.user_id(email:email name:name)
          identities(id, user_id>users, name=NAME/KIN, email=EMAIL/EMAIL2) | +identities.user_id(email:email)
          info_data(id, userid=key, fieldid=1/2/3, data=red/PHONE/key) | +info_data.userid() +info_data.userid[2](data:phone?)
          phones(id, owner_type=User/Shop, owner_id=key, number=PHONE/PHONE2) shops(id) | +phones.owner_id[User](number:phone)
          meta(id, owner_type=User, owner_id=key, k=phone/color, v=PHONE/red) | +meta.owner_id[User]() +meta.owner_id[User, phone](v:phone)
          profiles(id, user_id>users, tax_no=CARD) | +profiles.user_id(tax_no:token)
          meta(id, user_id=key, k=tax_no/color, v=CARD/red) | +meta.user_id() +meta.user_id[tax_no](v:token)
          next_of_kin(user_id>users, passport_code=CARD) | ''
          orders(id, user_id>users, number=ORDER) | ''
          emails(id, sender_id>users, recipient=STRANGER) | ''
          comments(id, user_id=key, author=NAME, author_email=EMAIL) | ''
          users_backup(id, email=EMAIL, full_name=NAME) | ''
          customers(id, user_id=key, email=EMAIL) | ''
          vendors(id, full_name=NAME, email=STRANGER) | ?vendor(email:email full_name:name)
          customers(id, email=STRANGER, support_rep_id>users) | customer(email:email)
          """)
  void tellsAPersonsOwnAddressesFromCopiesAndOtherPeoples(String more, String expected) {
    assertThat(inShort(survey(USERS + more, "{}")))
        .isEqualTo(("user(email:email) " + expected).strip());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type=0/1, name=LOGIN/acme, full_name=NAME/, email=EMAIL/STRANGER, passwd=HASH/ | where not {type=[1]}
          kind=person/organization/staff, email=EMAIL/STRANGER/EMAIL2 | where not {kind=[organization]}
          email=EMAIL/, unique=EMAIL/HASH, service_account_link=/HASH | where {service_account_link=[]}
          email=EMAIL/STRANGER, is_bot=false/true | where {is_bot=[false, ]}
          type=0/1, full_name=NAME, email=EMAIL/STRANGER, passwd=HASH/ | ''
          type=0/1, full_name=NAME/, email=EMAIL/STRANGER, passwd=HASH/ | ''
          type=member/guest, full_name=NAME/, email=EMAIL/STRANGER, passwd=HASH/ | ''
          email=EMAIL/STRANGER, organisation=/Acme | ''
          email=EMAIL/STRANGER, realm_id=shop/staff | scope realm_id
          email=EMAIL, plan_id=1, shop_id=1/2 | scope shop_id
          email=EMAIL/STRANGER, country_id=1/2, realm_id=shop | ''
          """)
  void draftsWhereAndScopeOnlyIfTheRowsShowThem(String columns, String expected) {
    String found = inShort(survey("users(id, " + columns + ")", "{}"));

    assertThat(found.substring(found.indexOf(')') + 1).strip()).isEqualTo(expected);
  }

  @Test
  void findsPrivacyRequestsAmongOtherRows() {
    PeopleSurvey survey =
        survey(USERS + "posts(id, post_type=post/user_request, title=Hello/EMAIL)", "{}");

    assertThat(survey.requests())
        .singleElement()
        .satisfies(
            rows -> {
              assertThat(rows.where().values())
                  .isEqualTo(Map.of("post_type", List.of("user_request")));
              assertThat(rows.columns()).containsExactly("title");
            });
  }

  /** A column that holds verdicts up has {@code !} after it, and one that they name {@code ?}. */
  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          users(id, email=EMAIL, backup=EMAIL2, nickname=LOGIN, lower=EMAIL) | '' | users.backup! users.nickname?
          user_emails(id, user_id=key, email=EMAIL/EMAIL2) | '' | user_emails.email!
          user_emails(id, user_id=key, email=EMAIL/EMAIL2) | , copies: {email: [db.s.user_emails.email]} | user_emails.email!
          user_emails(id, user_id=key, email=EMAIL/EMAIL2) | , references: [{column: db.s.user_emails.user_id, identifiers: {email: email}}] | ''
          user_emails(id, user_id=key, email=EMAIL/EMAIL2) | , ignore: [db.s.user_emails.*] | ''
          meta(id, user_id=key, key=a/b, value=PHONE/EMAIL2) | , references: [{column: db.s.meta.user_id, where: {key: a}, identifiers: {value: phone}}] | meta.value!
          invitations(id, user_id=key, email=STRANGER) | '' | invitations.email!
          collected_addresses(id, user_id>users, email=STRANGER) | '' | collected_addresses.email!
          extras(id, of_type=Party/Bug/Bug, of_id=key, field_id=1/2/3, value=PHONE/key/red) bugs(id) | '' | extras.value!
          extras(id, of_type=Shop, of_id=key, field_id=1/2, value=PHONE/red) shops(id) | '' | extras.value
          extras(id, objecttype=App::User, objectid=key, content=EMAIL2) | '' | extras.content!
          extras(id, kind=user/shop, ref=key, content=EMAIL2/red) shops(id) | , references: [{column: db.s.extras.ref, where: {kind: user}}] | extras.content!
          extras(id, kind=user/shop, ref=key, content=/EMAIL2) shops(id) | , references: [{column: db.s.extras.ref, where: {kind: user}}] | extras.content
          users(id, email=EMAIL, billing=RARELY_EMAIL2) | '' | users.billing!
          users(id, email=EMAIL, billing=EMAIL) | '' | ''
          senders(id, user_id>users, reply_to=RARELY_EMAIL2) | '' | senders.reply_to!
          users(id, email=EMAIL, backup=EMAIL2) contacts(id, email=EMAIL2) | '' | users.backup!
          senders(id, user_id>users, reply_to=EMAIL2) contacts(id, email=EMAIL2) | '' | senders.reply_to!
          user_emails(id, user_id=key, email=EMAIL2) contacts(id, email=EMAIL2) | '' | user_emails.email!
          cards(id, user_id=key, number=CARD) members(id, email=STRANGER, card_no=CARD) | '' | cards.number!
          receipts(id, sent_to=EMAIL2) contacts(id, email=EMAIL2) | '' | ''
          contacts(id, user_id>users, email=EMAIL2, phone=PHONE) | '' | contacts.email! contacts.phone!
          customers(id, email=STRANGER, support_rep_id>users) | '' | ''
          extras(id, objecttype=App::User/App::Bug/App::Bug, objectid=key, content=CARD/red/dark) bugs(id) | '' | extras.content?
          fieldvalues(id, customfield=1/2/3, user_id=key, content=CARD/red/dark) | '' | fieldvalues.content?
          fieldvalues(id, customfield=1/2/3, objecttype=App::User, objectid=key, content=EMAIL2/red/dark) | '' | fieldvalues.content!
          orders(id, user_id=key, phone=PHONE) | , references: [{column: db.s.orders.user_id, clear: [phone]}] | orders.phone
          messages(id, sender_id>users, recipient=STRANGER) | '' | messages.recipient
          waivers(user_id>users, kin_phone=PHONE) | '' | waivers.kin_phone!
          users(id, email=EMAIL, handy=HOME_PHONE) | '' | users.handy!
          users(id, email=EMAIL, card=CARD, salt=HASH, password=HASH, born=DATE, seen=EPOCH, plan=gold, age=key) | '' | users.card? users.salt?
          users(id, email=EMAIL, card=CARD) swipes(id, event=CARD_JSON) | '' | users.card!
          users(id, email=EMAIL, card=CARD) lost_property(id, what=ONE_CARD) | '' | users.card!
          users(id, email=EMAIL, card=CARD) cards(number=CARD) | '' | users.card?
          users(id, email=EMAIL2, a=GIVEN, b=FAMILY) rota(id, who=NAME) | '' | users.a!
          users(id, email=EMAIL, card=CARD) swipes(id, card=CARD) | , ignore: [db.s.swipes.*] | users.card?
          invitations(id, user_id=key, email=STRANGER) | , copies: {email: [db.s.invitations.email]} | ''
          receipts(id, sent_to=EMAIL) | '' | ''
          users(id, email=EMAIL, card=CARD) | , ignore: [db.s.users.card] | ''
          users(id, email=EMAIL, card=CARD) staff(id) | , ignore: [db.s.users.card]}, staff: {table: db.s.staff, key: id, identifiers: {} | ''
          users(id, email=EMAIL, card=ONE_OWN_CARD) | '' | users.card?
          users(id, email=EMAIL, card=CARD) lost_property(id, what=FORMER_CARD) | '' | users.card!
          cards(id, user_id=key, number=CARD/CARD2) | '' | cards.number?
          cards(id, holder>users, number=CARD/CARD2) swipes(id, event=CARD_JSON) | '' | cards.number!
          cards(id, user_id=key, number=CARD/CARD2) lost_property(id, what=FORMER_CARD) | '' | cards.number!
          cards(id, user_id=key, number=CARD) swipes(id, card=CARD) | , ignore: [db.s.swipes.*] | cards.number?
          cards(id, user_id=key, number=CARD) | , references: [{column: db.s.cards.user_id, identifiers: {number: token}}] | ''
          cards(id, user_id=key, number=CARD) swipes(id, user_id=key, card=CARD) | , references: [{column: db.s.cards.user_id, identifiers: {number: token}}] | ''
          cards(id, user_id=key, number=CARD) swipes(id, card=CARD) | , references: [{column: db.s.cards.user_id, clear: [number]}] | cards.number
          cards(id=CARD, user_id=key) swipes(id, card=CARD) | '' | cards.id!
          cards(id, user_id=key, number=ONE_OWN_CARD) | '' | cards.number?
          profiles(id, user_id=key, tax_no=CARD) invoices(id, buyer=CARD) | '' | profiles.tax_no!
          payments(id, user_id=key, ccn=NINE_DIGITS/NINE_DIGITS/NINE_DIGITS) refunds(id, ccn=NINE_DIGITS) | '' | payments.ccn!
          filings(id, user_id=key, ssn=SSN/SSN, iban=IBAN) | '' | filings.ssn? filings.iban?
          papers(id, owner_type=User, owner_id=key, number=SSN) | '' | papers.number?
          meta(id, user_id=key, k=tax_no/color/theme, v=SSN/red/dark) | '' | meta.v?
          orders(id=NINE_DIGITS, user_id=key, sku=SKU, total=NINE_DIGITS, at=EPOCH, stamp=STAMP, ip=IP, sha=HASH, parcel_id=NINE_DIGITS) parcels(id) | '' | ''
          products(id, code=CARD) | '' | ''
          users(id, email=EMAIL, extra=CARD_JSON) | '' | users.extra?
          users(id, email=EMAIL, extra=CARD_JSON) lost_property(id, what=FORMER_CARD) | '' | users.extra!
          users(id, email=EMAIL, a=CARD_PHP, b=CARD_YAML, c=CARD_XML, d=NO_CODE_JSON) | '' | users.a? users.b? users.c?
          kyc(id, user_id=key, data=CARD_PHP, log=NO_CODE_JSON) | '' | kyc.data?
          kyc(id, user_id=key, data=CARD_JSON) | , references: [{column: db.s.kyc.user_id, identifiers: {data: token}}] | ''
          kyc(id, user_id=key, data=TRAITS) | , references: [{column: db.s.kyc.user_id, identifiers: {data: email}}] | kyc.data?
          meta(id, user_id=key, k=billing/color/theme, v=CARD_PHP/red/dark) | '' | meta.v?
          wallets(id, user_id=key) cards(id, wallet_id=key, number=CARD/CARD2) | '' | cards.number?
          wallets(id, holder>users) cards(id, place>wallets, number=CARD) swipes(id, card=CARD) | '' | cards.number!
          wallets(id, user_id=key) pockets(id, wallet_id=key) cards(id, pocket_id=key, data=CARD_JSON) | '' | cards.data?
          holdings(id, user_id=key, card_id=key) cards(id, number=CARD) | '' | cards.number?
          users(id, email=EMAIL, check_id=key) checks(id, number=SSN) | '' | checks.number?
          users(id, email=EMAIL, firm_id=1) firms(id, number=SSN) | '' | ''
          orders(id, user_id=key) lines(id, order_id=key, sku=SKU) | '' | ''
          shelves(id) boxes(id, shelf_id=key, code=CARD) | '' | ''
          extras(id, user_id=key, field_id=1/2, value=STREET/red) | '' | extras.value?
          extras(id, user_id=key, field_id=1/2, value=STREET/red) labels(id, line=STREET) | '' | extras.value!
          orders(id, user_id=key, street=STREET) | , references: [{column: db.s.orders.user_id, clear: [street]}] | orders.street
          """)
  void asksAboutValuesThatNoErasureLooksFor(String tables, String rules, String expected) {
    String all = tables.startsWith("users") ? tables : USERS + tables;
    String file = DECLARED.formatted(rules);
    List<PeopleSurvey.Uncovered> columns = survey(all, file).columns();

    assertThat(
            columns.stream()
                .map(
                    column ->
                        column.name().substring("db.s.".length()) + MARKS.get(column.bearing()))
                .collect(joining(" ")))
        .isEqualTo(expected);
    assertThat(PeopleSurveyor.columnsConcerningVerdicts(new TableSet(all), parse(file)))
        .isEqualTo(columns.stream().filter(one -> one.bearing() != Bearing.NONE).toList());
    String answered =
        file + "no_subject: " + columns.stream().map(PeopleSurvey.Uncovered::name).toList();
    assertThat(survey(all, answered).columns()).isEmpty();
  }

  @Test
  void aNoForOneKeyLeavesTheOthersOfItsColumnOpen() {
    String tables = USERS + "extras(id, user_id=key, field_id=1/2, value=PHONE/STRANGER)";
    String file = DECLARED.formatted("") + "no_subject: [db.s.extras.value.2]";

    assertThat(survey(tables, file).columns())
        .singleElement()
        .satisfies(open -> assertThat(open.where()).isEqualTo(Map.of("field_id", "1")));
  }

  @Test
  void namesPeopleWhomNoColumnTellsApart() {
    String tables = "keyless_users(club=1/2, full_name=NAME, phone=PHONE)";
    assertThat(survey(tables, "{}").notRead())
        .singleElement()
        .asString()
        .contains("db.s.keyless_users looks like people");
    assertThat(survey(tables, "no_subject: [db.s.keyless_users]").notRead()).isEmpty();
  }

  @Test
  void contactsUnderANameThatTheFileCannotSpellHoldVerdictsUp() {
    String tables = "users(id, email=EMAIL, alt.mail=EMAIL2, a+b=NAME) offices(id, tel.=PHONE)";
    String file = DECLARED.formatted("");
    assertThat(survey(tables, file).notRead()).singleElement().asString().contains("alt.mail");
    assertThat(PeopleSurvey.check(new TableSet(tables), parse(file)).unchecked())
        .containsOnlyKeys("db");

    Ownership answered = parse(file + "no_subject: [db.s.users.alt*mail]");
    assertThat(PeopleSurvey.check(new TableSet(tables), answered).unchecked()).isEmpty();
  }

  @Test
  void noValueLeavesASurvey() {
    PeopleSurvey survey =
        survey(
            USERS
                + "notes(id, user_id=key, name=FAMILY/EMAIL, value=PHONE/red) vendors(id, type=NAME/bot, email=STRANGER)",
            DECLARED.formatted(""));

    assertThat(survey.people()).isNotEmpty();
    assertThat(survey.toString()).doesNotContainIgnoringCase("thornbury", "@example", "415555");
  }
}
