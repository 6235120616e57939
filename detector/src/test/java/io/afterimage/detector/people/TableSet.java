package io.afterimage.detector.people;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.afterimage.rules.TableName;
import io.afterimage.tracker.change.Column;
import io.afterimage.tracker.change.Row;
import io.afterimage.tracker.change.TableShape;
import io.afterimage.tracker.source.TableReader.ForeignKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Tables written out in a test, with the people whom they are filled with. */
final class TableSet implements Samples {
  static final int PEOPLE = 12;
  private static final List<String> GIVEN =
      List.of(
          "Marisol", "Tobias", "Priya", "Henrik", "Amara", "Jonas", "Ingrid", "Declan", "Yusuf",
          "Colette", "Bartek", "Lucia");
  private static final List<String> FAMILY =
      List.of(
          "Thornbury",
          "Vancourt",
          "Ramanujan",
          "Lindqvist",
          "Okonkwo",
          "Feather",
          "Solheim",
          "Whitlock",
          "Demirel",
          "Marchetti",
          "Kowalczyk",
          "Novak");
  private static final Pattern TABLE = Pattern.compile("(\\w+)\\((.*?)\\)");

  private final Map<String, Sample> tables = new LinkedHashMap<>();
  private final List<ForeignKey> foreignKeys = new ArrayList<>();

  /**
   * Takes {@code name(column=filler, ...)}, once for each table. The first column is the key, and
   * {@code column>table} has a foreign key. With {@code column=a/b} each person has a row for each.
   * A table whose name begins with {@code keyless_} has no primary key, and with {@code empty_} no
   * rows.
   */
  TableSet(String written) {
    TABLE.matcher(written).results().forEach(table -> add(table.group(1), table.group(2)));
  }

  private void add(String name, String written) {
    TableName table = new TableName("db", "s", name);
    List<Column> columns = new ArrayList<>();
    List<List<String>> fillers = new ArrayList<>();
    for (String column : Splitter.on(',').trimResults().split(written)) {
      List<String> parts = Splitter.onPattern("[=>]").splitToList(column);
      List<String> filler =
          Splitter.on('/')
              .splitToList(column.contains("=") ? parts.get(1) : parts.size() > 1 ? "key" : "row");
      if (column.contains(">")) {
        foreignKeys.add(
            new ForeignKey(table, parts.get(0), new TableName("db", "s", parts.get(1)), "id"));
      }
      Object first = value(filler.get(0), 0, 0);
      columns.add(
          new Column(
              parts.get(0),
              first instanceof Number
                  ? Column.Type.NUMBER
                  : first instanceof byte[]
                      ? Column.Type.BINARY
                      : first instanceof Boolean ? Column.Type.OTHER : Column.Type.TEXT));
      fillers.add(filler);
    }
    int each = fillers.stream().mapToInt(List::size).max().orElseThrow();
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < (name.startsWith("empty_") ? 0 : PEOPLE * each); row++) {
      int at = row;
      rows.add(
          new Row(
              fillers.stream()
                  .map(filler -> value(filler.get(at % each % filler.size()), at / each, at))
                  .toArray()));
    }
    List<String> key = name.startsWith("keyless_") ? List.of() : List.of(columns.get(0).name());
    tables.put(name, new Sample(new TableShape(table, columns, key), rows));
  }

  private static Object value(String filler, int person, int row) {
    String given = GIVEN.get(person);
    String family = FAMILY.get(person);
    return switch (filler) {
      case "row" -> row + 1L;
      case "key" -> person + 1L;
      case "EMAIL" -> (given + "." + family + "@example.org").toLowerCase(Locale.ROOT);
      case "INITIAL_EMAIL" -> (given.charAt(0) + family + "@example.org").toLowerCase(Locale.ROOT);
      case "NEXT_EMAIL" -> value("EMAIL", (person + 1) % PEOPLE, row);
      case "EMAIL2" -> "postbox" + person + "@example.net";
      case "RARELY_EMAIL2" -> value(person == 0 ? "EMAIL2" : "EMAIL", person, row);
      case "STRANGER" -> "someone" + row + "@example.com";
      case "MESSAGE_ID" -> (1_700_000_000 + row) + ".c24ec56@mail.example.org";
      case "EMAIL_BYTES" -> value("EMAIL", person, row).toString().getBytes(UTF_8);
      case "EMAIL_JSON" -> "{\"mail\": \"" + value("EMAIL", person, row) + "\"}";
      case "LOGIN" -> family.toLowerCase(Locale.ROOT) + person;
      case "LOGIN_BYTES" -> value("LOGIN", person, row).toString().getBytes(UTF_8);
      case "GIVEN" -> given;
      case "FAMILY" -> family;
      case "NAME" -> given + " " + family;
      case "PHONE" -> "+1415555012" + (char) ('0' + person % 10) + person / 10;
      case "PHONE2" -> "+120255501" + (10 + person);
      case "HOME_PHONE" -> "07911 1000" + (10 + person);
      case "MSISDN" -> 447911100010L + person;
      case "KIN" -> GIVEN.get((person + 5) % PEOPLE) + " " + family;
      case "CARD" -> "CRG-" + (480_000 + person * 371);
      case "CARD_JSON" -> "{\"card\": \"" + value("CARD", person, row) + "\"}";
      case "CARD_PHP" ->
          "a:2:{s:4:\"plan\";s:8:\"PL-20240\";s:3:\"tax\";i:"
              + value("NINE_DIGITS", person, row)
              + ";}";
      case "CARD_YAML" -> "---\ncards:\n- " + value("CARD", person, row) + "\n";
      case "CARD_XML" -> "<kyc><iban>" + value("IBAN", person, row) + "</iban></kyc>";
      case "TRAITS" ->
          "{\"mail\": \"%s\", \"ssn\": \"%s\"}"
              .formatted(value("EMAIL", person, row), value("SSN", person, row));
      case "NO_CODE_JSON" ->
          "{\"at\": \"2024-01-02T12:30:%d.123Z\", \"total\": %d, \"user_id\": %2$d, \"terms\": \"TOS-20240\"}"
              .formatted(10 + person, 5_000_000 + person);
      case "ONE_CARD" -> person == 0 ? value("CARD", 0, row) : "none";
      case "ONE_OWN_CARD" -> person == 0 ? value("CARD", 0, row) : "";
      case "CARD2" -> "CRG-" + (590_000 + person * 371);
      case "FORMER_CARD" -> person == 0 ? "Found CRG-777123 at the desk." : "none";
      case "NINE_DIGITS" -> 373_719_391L + person * 1009L;
      case "SSN" -> "219-09-99" + (10 + person);
      case "IBAN" -> "FR14 2004 1010 0505 0001 3M02 6" + (10 + person);
      case "ORDER" -> "ORD-" + (100_000 + row);
      case "SKU" -> "SKU-1000" + person % 3;
      case "STAMP" -> "202401021230" + (10 + person);
      case "DATE" -> "19" + (70 + person) + "-01-02";
      case "EPOCH" -> 1_700_000_000L + person;
      case "STREET" -> (person + 3) + " Larkspur Lane";
      case "IP" -> "10.0.0." + person;
      case "HASH" -> Integer.toHexString(family.hashCode()).repeat(4);
      case "SUM" -> row + 0.5;
      case "true", "false" -> Boolean.valueOf(filler);
      default -> filler.matches("\\d+") ? (Object) Long.valueOf(filler) : filler;
    };
  }

  @Override
  public List<TableShape> tables() {
    return tables.values().stream().map(Sample::table).toList();
  }

  @Override
  public List<ForeignKey> foreignKeys() {
    return foreignKeys;
  }

  @Override
  public Optional<Sample> of(TableShape table) {
    return Optional.ofNullable(tables.get(table.name().table()));
  }

  @Override
  public List<Row> find(TableShape table, Set<String> keys) {
    return of(table).orElseThrow().rows().stream()
        .filter(row -> keys.contains(row.text(0)))
        .toList();
  }

  @Override
  public List<String> notRead() {
    return List.of();
  }

  @Override
  public Map<String, String> unchecked() {
    return Map.of();
  }
}
