package io.afterimage.tracker.mysql;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** The oldest and the newest MySQL. */
@Tag("long")
class VersionsTest {
  @Nested
  class Binlog80 extends BinlogTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Binlog9 extends BinlogTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Gaps80 extends GapsTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Gaps9 extends GapsTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Values80 extends ValuesTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Values9 extends ValuesTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Tables80 extends MySqlTablesTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Tables9 extends MySqlTablesTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Setup80 extends SetupTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Setup9 extends SetupTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Writers80 extends WritersTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Writers9 extends WritersTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class Resume80 extends ResumeTest {
    @Override
    String version() {
      return "8.0";
    }
  }

  @Nested
  class Resume9 extends ResumeTest {
    @Override
    String version() {
      return "9";
    }
  }

  @Nested
  class ShortToolConnections80 extends ShortToolConnectionsTest {
    @Override
    String version() {
      return "8.0";
    }
  }
}
