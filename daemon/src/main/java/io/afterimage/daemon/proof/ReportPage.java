package io.afterimage.daemon.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import com.samskivert.mustache.Mustache;
import io.afterimage.core.Json;
import io.afterimage.detector.erasure.Trigger;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A report as one page to print, which needs no other file and has no script. */
public final class ReportPage {
  public static final String POLICY =
      "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private ReportPage() {}

  public static String of(ErasureReport report) throws IOException {
    String template =
        Resources.toString(Resources.getResource(ReportPage.class, "report.html"), UTF_8);
    Mustache.Compiler compiler = Mustache.compiler().nullValue("").withFormatter(ReportPage::words);
    StringWriter page = new StringWriter();
    List<Step> steps = Lists.transform(report.history(), Step::of);
    compiler.compile(template).execute(report, Map.of("steps", steps), page);
    return page.toString();
  }

  private static String words(Object value) {
    if (value instanceof Instant time) {
      return TIME.format(time);
    }
    if (value instanceof Trigger trigger) {
      return switch (trigger) {
        case API -> "on request";
        case DELETE -> "when the person's row was deleted";
        case MARK -> "when the person's row was marked as erased";
        case IMPORT -> "by an import";
        case DRILL -> "as a drill";
      };
    }
    if (value instanceof List<?> items) {
      return Joiner.on(", ").join(items);
    }
    return value instanceof Enum<?> constant
        ? Json.word(constant).replace('_', ' ')
        : String.valueOf(value);
  }
}
