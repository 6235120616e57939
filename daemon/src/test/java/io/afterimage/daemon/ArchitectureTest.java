package io.afterimage.daemon;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.afterimage.detector.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the shipped code to the shape that docs/architecture.md describes. */
class ArchitectureTest {
  private static final String ROOT = "io.afterimage.";
  private static final JavaClasses SHIPPED =
      new ClassFileImporter()
          .withImportOption(file -> Files.exists(sourceOf(nameOf(file.asURI().toString()))))
          .importPackages("io.afterimage");

  @Test
  void noPackagesDependOnEachOtherInACycle() {
    slices().matching(ROOT + "(**)").should().beFreeOfCycles().check(SHIPPED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tracker", "detector", "daemon"})
  void aModulesRootOnlyWiresItsParts(String module) {
    noClasses()
        .that()
        .resideInAPackage(ROOT + module + ".*..")
        .and()
        .haveNameNotMatching(".*\\.(Run|Find)Command")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + module)
        .check(SHIPPED);
  }

  @Test
  void onlyWiringKnowsTheWholeTrackerOrDetector() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + "tracker", ROOT + "detector", ROOT + "daemon")
        .and()
        .doNotHaveSimpleName("RunCommand")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(Tracker|Detector|RequestHandling)")
        .check(SHIPPED);
  }

  @Test
  void noViewWritesToTheState() {
    noClasses()
        .that()
        .resideInAPackage("..view")
        .or()
        .haveSimpleNameEndingWith("Views")
        .should()
        .callMethodWhere(writesToTheState())
        .check(SHIPPED);
  }

  @Test
  void noPartWritesToTheStateAsItIsMade() {
    noClasses()
        .should()
        .callMethodWhere(
            writesToTheState()
                .and(
                    describe(
                        "a constructor",
                        call -> call.getOrigin().isConstructor() && !call.isDeclaredInLambda())))
        .check(SHIPPED);
  }

  private static DescribedPredicate<JavaCall<?>> writesToTheState() {
    return target(owner(nameMatching(".*\\.(StateDatabase|ErasureLifecycle)")))
        .and(target(nameMatching("write.*|update|edit.*")));
  }

  @Test
  void aStoreIsAskedForItsKindAndNotTested() {
    assertThat(SHIPPED.stream().flatMap(type -> type.getInstanceofChecks().stream()))
        .filteredOn(check -> check.getRawType().isAssignableTo(Store.class))
        .isEmpty();
  }

  @Test
  void debeziumAndKafkaAreUsedOnlyWhereLogsAreReadOrTopicsUsed() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "..store.kafka",
            "..tracker.capture..",
            "..postgres.wal",
            "..postgres.kafka",
            "..mysql.binlog",
            "..mysql.kafka")
        .and()
        .doNotHaveSimpleName("KafkaTopic")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.debezium..", "org.apache.kafka..", "com.github.shyiko..")
        .check(SHIPPED);
  }

  @ParameterizedTest
  @CsvSource({
    "tracker.postgres, Databases",
    "tracker.mysql, Databases",
    "detector.store.folder, StoreType",
    "detector.store.s3, StoreType",
    "detector.store.redis, StoreType",
    "detector.store.mongo, StoreType",
    "detector.store.kafka, StoreType",
    "detector.store.jdbc, StoreType",
    "detector.store.search, StoreType"
  })
  void aKindOfDatabaseOrStoreIsKnownOnlyToTheListOfKinds(String kind, String list) {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + kind + "..")
        .and()
        .doNotHaveSimpleName(list)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + kind + "..")
        .check(SHIPPED);
  }

  @ParameterizedTest
  @CsvSource({
    "org.postgresql, postgres",
    "com.mysql, mysql",
    "org.h2, h2",
    "redis.clients, redis",
    "com.mongodb, mongo",
    "org.bson, mongo"
  })
  void aDriverIsUsedOnlyInItsOwnPackage(String driver, String kind) {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + "*.." + kind + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(driver + "..")
        .check(SHIPPED);
  }

  /** Comparing a kind's name would get round the rules above. */
  @ParameterizedTest
  @CsvSource({
    "postgresql, postgres",
    "mysql, mysql",
    "rediss?, redis",
    "(open|elastic)search, search"
  })
  void aKindIsNamedOnlyInItsOwnPackage(String name, String kind) {
    Pattern literal = Pattern.compile("\"" + name + "\"", Pattern.CASE_INSENSITIVE);

    assertThat(
            topLevelTypes()
                .filter(type -> !type.getName().contains("." + kind + "."))
                .map(JavaClass::getName))
        .noneMatch(type -> literal.matcher(read(sourceOf(type))).find());
  }

  @Test
  void everyPackageSaysWhatItHoldsAndIsOnTheMap() {
    String map = read(Path.of("../docs/architecture.md"));

    assertThat(topLevelTypes().map(JavaClass::getPackageName).distinct())
        .allSatisfy(
            name -> {
              assertThat(sourceOf(name + ".package-info")).content().startsWith("/**");
              assertThat(map.contains("`" + name.substring(ROOT.length()) + "`"))
                  .as("%s is on the map", name)
                  .isTrue();
            });
  }

  @Test
  void noTwoTypesShareAName() {
    assertThat(topLevelTypes().collect(groupingBy(JavaClass::getSimpleName)).values())
        .filteredOn(types -> types.size() > 1)
        .isEmpty();
  }

  @Test
  void aTypeIsPublicOnlyIfAnotherPackageCanMeetIt() {
    // Loaded by name, or used by tests, or only for constants, which the compiler copies.
    Set<String> usedFromOutside =
        Set.of(
            "Main",
            "BinlogTask",
            "WalTask",
            "StartingOffset",
            "Cli",
            "PostgresCommentTags",
            "VerdictEvidence");

    assertThat(topLevelTypes().filter(type -> !usedFromOutside.contains(type.getSimpleName())))
        .filteredOn(type -> isPublic(type) && !isMetOutsideItsPackage(type))
        .extracting(JavaClass::getName)
        .isEmpty();
  }

  private static boolean isMetOutsideItsPackage(JavaClass type) {
    List<JavaClass> withNested =
        SHIPPED.stream()
            .filter(each -> each.equals(type) || each.getName().startsWith(type.getName() + "$"))
            .toList();
    boolean used =
        withNested.stream()
            .flatMap(each -> each.getDirectDependenciesToSelf().stream())
            .map(Dependency::getOriginClass)
            .anyMatch(user -> !user.getPackage().equals(type.getPackage()));
    return used
        || type.getPackage().getClasses().stream()
            .filter(other -> isPublic(other) && !withNested.contains(other))
            .flatMap(other -> other.getMembers().stream())
            .filter(
                member ->
                    member.getModifiers().contains(JavaModifier.PUBLIC)
                        || member.getModifiers().contains(JavaModifier.PROTECTED))
            .flatMap(member -> member.getAllInvolvedRawTypes().stream())
            .anyMatch(withNested::contains);
  }

  private static boolean isPublic(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC);
  }

  private static Stream<JavaClass> topLevelTypes() {
    return SHIPPED.stream()
        .filter(type -> type.isTopLevelClass() && !type.getName().endsWith("package-info"));
  }

  /** The name of the top-level type that a class file belongs to. */
  private static String nameOf(String classFile) {
    return classFile
        .substring(classFile.lastIndexOf("io/afterimage/"))
        .replaceFirst("[$.].*", "")
        .replace('/', '.');
  }

  private static Path sourceOf(String type) {
    String module = type.substring(ROOT.length(), type.indexOf('.', ROOT.length()));
    return Path.of("..", module, "src/main/java", type.replace('.', '/') + ".java");
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
