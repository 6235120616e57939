package io.afterimage.detector.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under which names the number 42 is handed over. */
class NamedFieldTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"42": {"seen": true}}                                  | #
          {"acl": {"3": "r", "42": "rw"}}                         | acl
          {'acl': {3: 'r', 42: 'rw'}}                             | acl
          {42=>"rw"}                                              | #
          a:1:{i:42;s:1:"x";}                                     | #
          a:1:{s:3:"acl";a:2:{i:3;a:1:{i:0;b:1;}i:42;b:1;}}       | acl
          a:1:{s:5:"users";a:1:{i:0;a:1:{s:2:"id";i:42;}}}        | users.id
          {"user": {"bio": "LONG", "tags": ["a"], "id": 42}}      | user.id
          {"user": {"bio": "sad :-[", "id": 42}}                  | user.id
          {"users": [{"id": 1, "bio": "LONG"}, {"id": 42}]}       | users.id
          {"id": 42, "bio": "LONG", "type": "user"}               | user.id
          {"id": 42, "owner": {"type": "user"}}                   | id
          Password reset for user 42.                             | user~
          user 42 logged in                                       | user~
          Locked out User #42 today                               | user/
          Deleted the user 42                                     | user~
          Deleted user: 42                                        | user~
          No user with ID 42 was found                            | user~
          Failed for user_id 42                                   | user~
          Merged into user no. 42                                 | user~
          Banned user '42'                                        | user~
          Banned a user (id=42)                                   | id user~
          user_id=42                                              | user_id
          We gave the user 42 points                              |
          Asked one user. 42 replied                              |
          user 42.5                                               |
          user 42%                                                |
          """)
  void namesANumber(String text, String names) {
    assertThat(String.join(" ", namesOf42(text.replace("LONG", "word ".repeat(2000)), true)))
        .isEqualTo(names == null ? "" : names);
  }

  @Test
  void theIndexOfAListIsNoField() {
    StringBuilder list = new StringBuilder("a:50:{");
    for (int index = 0; index < 50; index++) {
      list.append("i:").append(index).append(";a:1:{i:0;b:1;}");
    }

    assertThat(namesOf42(list + "}", true)).isEmpty();
  }

  @Test
  void anIdInAPieceOfALongValueMayBeAnybodys() {
    assertThat(namesOf42("\"x\"}, {\"id\": 42}]}", false)).containsExactly("unnamed.id");
    assertThat(namesOf42("word\", \"id\": 42}}", false)).containsExactly("unnamed.id");
    assertThat(namesOf42("1, \"order\": {\"id\": 42}}", false)).containsExactly("order.id");
    assertThat(namesOf42("{\"id\": 42, \"bio\": \"", false)).containsExactly("id");
  }

  private static List<String> namesOf42(String value, boolean whole) {
    FoldedText text = new FoldedText();
    text.read(value, whole);
    List<String> names = new ArrayList<>();
    new NamedField(text)
        .forEach(
            field -> {
              if (field.number() == 42) {
                names.add(field.name());
              }
            },
            whole);
    return names;
  }
}
