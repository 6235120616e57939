package io.afterimage.daemon.config;

import com.google.common.base.CharMatcher;
import io.afterimage.core.Secret;
import io.afterimage.daemon.receiver.Email;
import io.afterimage.daemon.receiver.MailServer;
import io.afterimage.daemon.receiver.Receiver;
import io.afterimage.rules.yaml.YamlValue;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/** Reads the keys of a receiver whose type is {@code email}. */
final class EmailSection {
  private EmailSection() {}

  static Optional<Receiver> read(YamlValue entry) {
    Optional<URI> url = SecretReader.required(entry, "url").flatMap(text -> url(entry, text));
    MailServer.Credentials account = account(entry).orElse(null);
    List<X509Certificate> authorities = ConfigValues.certificates(entry.get("ca_file"));
    YamlValue recipients = entry.get("to").required();
    List<InternetAddress> to = recipients.list(EmailSection::mailbox);
    if (recipients.isList() && recipients.isEmptyList()) {
      recipients.problem("needs at least one address");
    }
    Optional<InternetAddress> from =
        mailbox(entry.get("from"))
            .or(() -> Optional.ofNullable(account).flatMap(login -> parse(login.user())))
            .or(() -> to.stream().findFirst().flatMap(EmailSection::senderBeside));
    return url.map(address -> new MailServer(address, account, authorities))
        .flatMap(server -> from.map(sender -> new Email(server, sender, to)));
  }

  private static Optional<URI> url(YamlValue entry, Secret text) {
    String wrong =
        "must be smtps://HOST[:PORT], or smtp://HOST[:PORT] for STARTTLS; a login goes in user and password";
    return ConfigValues.serverUrl(text.value(), "smtps?://[^/@?#]+/?")
        .or(() -> entry.get("url").refuse(wrong));
  }

  private static Optional<MailServer.Credentials> account(YamlValue entry) {
    Optional<String> user = entry.get("user").text();
    Optional<Secret> password =
        user.isPresent()
            ? SecretReader.required(entry, "password")
            : SecretReader.read(entry, "password");
    if (user.isEmpty() && password.isPresent()) {
      return entry.refuse("a password needs a user");
    }
    return user.flatMap(name -> password.map(secret -> new MailServer.Credentials(name, secret)));
  }

  private static Optional<InternetAddress> senderBeside(InternetAddress recipient) {
    return parse("afterimage@" + Email.domainOf(recipient));
  }

  private static Optional<InternetAddress> mailbox(YamlValue value) {
    return value.as("an address in ASCII, such as privacy@example.com", EmailSection::parse);
  }

  private static Optional<InternetAddress> parse(String text) {
    try {
      return Optional.of(new InternetAddress(text, true))
          .filter(
              address -> !address.isGroup() && CharMatcher.inRange(' ', '~').matchesAllOf(text));
    } catch (AddressException e) {
      return Optional.empty();
    }
  }
}
