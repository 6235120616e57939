package io.afterimage.detector.match;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.rules.IdentifierKind;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StretchSearchTest {
  @Test
  void everySpellingIsFoundWhateverTouchesIt() {
    SoftAssertions softly = new SoftAssertions();
    Spellings.forEachThatMatches(
        (text, index) -> {
          var search = new StretchSearch(ErasedValues.FINGERPRINTS, index, '/');
          String form = text.contains("/") ? "/srv/%s" : "/srv/export_%s.tar.gz";
          softly.assertThat(search.identifiersIn(form.formatted(text))).as(text).isNotEmpty();
          softly.assertThat(search.identifiersIn("/srv/2027-01/app.log")).as(text).isEmpty();
        });
    softly.assertAll();
  }

  @ParameterizedTest
  @CsvSource({
    "TOKEN, dev-8f3a91c2e7, a/invoicedev-8f3a91c2e7abc.txt, dev-8f3a91c2e7",
    "TOKEN, KX7QP, a/INVOICEKX7QPA, KX7QP",
    "PHONE, +14155550137, a/202614155550137001.wav, 4155550137",
    "EMAIL, ann@example.org, a/toann@example.orgold, ann@example.org",
    "NAME, Jörg Müller, a/cvjoergmuellerneu.pdf, joergmueller",
    "NAME, Ann Lee, a/Lee/Ann/b, Lee/Ann",
    "NAME, ann, a/toAnn7, Ann",
    "NAME, ann, a/planning,",
    "NAME, 张三, a/给张三的信.txt, 张三"
  })
  void findsTheShortestStretch(IdentifierKind kind, String value, String path, String stretch) {
    var index = new ErasedValues().add(kind, value, null).index;

    assertThat(new StretchSearch(ErasedValues.FINGERPRINTS, index, '/').identifiersIn(path))
        .map(one -> path.substring(one.from(), one.to()))
        .allMatch(found -> found.endsWith(stretch))
        .containsAll(stretch == null ? List.of() : List.of(stretch));
  }

  @Test
  void findsSomebodyWhoWasErasedSinceItLastLooked() {
    var erased = new ErasedValues().add(IdentifierKind.NAME, "Bo Wu", null);
    var search = new StretchSearch(ErasedValues.FINGERPRINTS, erased.index, '/');
    assertThat(search.identifiersIn("moonrabbit/a")).isEmpty();

    erased.add(IdentifierKind.NAME, "moonrabbit", null);

    assertThat(search.identifiersIn("moonrabbit/a")).hasSize(1);
  }
}
