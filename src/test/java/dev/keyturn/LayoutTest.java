package dev.keyturn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Holds the floors of docs/architecture.md. */
class LayoutTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.keyturn");
    /** Lowest first. Packages on one floor do not know each other. */
    private static final List<String> FLOORS = List.of(
            "base",
            "pki",
            "net|preferences",
            "consul|cockroach|hosts|procedure",
            "cluster",
            "tokens|authority",
            "engine",
            "ghosts|inventory|enrollment",
            "rotation|bootstrap|renewal|keeper",
            "rollover",
            "workspace|practice",
            "ui\\.common",
            "ui\\.inventory",
            "ui\\.\\w+",
            "ui|cli",
            "");

    @Test
    void aPackageImportsOnlyFromTheFloorsBelowItsOwn() {
        List<String> upward = CLASSES.stream()
                .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass()
                        .getBaseComponentType()
                        .getPackageName()
                        .startsWith("dev.keyturn"))
                .filter(use -> !use.getTargetClass()
                        .getBaseComponentType()
                        .getPackageName()
                        .equals(use.getOriginClass().getPackageName()))
                .filter(use -> floor(use.getTargetClass().getBaseComponentType()) >= floor(use.getOriginClass()))
                .map(Object::toString)
                .toList();
        assertThat(CLASSES).hasSizeGreaterThan(100);
        assertThat(upward).isEmpty();
    }

    @Test
    void onlyTheWindowKnowsJavaFxAndOnlyTheCommandLineKnowsPicocli() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.keyturn.ui..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("javafx..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.keyturn.cli")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("dev.keyturn.cli")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.keyturn.ui..")
                .check(CLASSES);
    }

    @Test
    void jsonTreesStayInTheClientTheStoreAndTheSimulation() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "dev.keyturn.consul",
                        "dev.keyturn.cockroach",
                        "dev.keyturn.preferences",
                        "dev.keyturn.practice")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(JsonNode.class)
                .check(CLASSES);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(CLASSES.stream().map(JavaClass::getPackage).distinct())
                .allMatch(each -> each.isAnnotatedWith(NullMarked.class));
    }

    private static int floor(JavaClass type) {
        String name = type.getPackageName().replaceFirst("dev\\.keyturn\\.?", "");
        return IntStream.range(0, FLOORS.size())
                .filter(i -> name.matches(FLOORS.get(i)))
                .findFirst()
                .orElseThrow(() -> new AssertionError(name + " has no floor"));
    }
}
