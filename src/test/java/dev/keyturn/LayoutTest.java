package dev.keyturn;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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
            "base.file",
            "pki.x509|store.file",
            "pki.file|store|net",
            "pki.issue|activity",
            "pki.path",
            "net.tls",
            "net.http|net.probe",
            "net.message|consul.client|cockroach|host",
            "consul.kv|consul.tls|notify",
            "consul.service",
            "consul.acl|consul.catalog|consul.config",
            "consul.agent",
            "cluster.saved",
            "cluster.route",
            "cluster.live|token.stores",
            "cluster.disk|token.holder|demo",
            "procedure.model",
            "procedure",
            "token.inventory|cert.authority|cert.inventory|cert.inventory.source",
            "cert.inventory.view|cert.inventory.check|cert.nodes|join.token|ghost|token.search",
            "cert.journal",
            "cert.inventory.export|cert.inventory.scan|cert.renewal|join.node|join.setup|token.journal",
            "join.listener|join.init|token.delivery",
            "cert.rollover|gossip|join.renewal|token.plan|schedule.saved",
            "token.trial|token.edit",
            "token.rotation|token.audit",
            "app.wiring",
            "app.clusters",
            "app.certificates|app.tokens",
            "schedule",
            "report",
            "app",
            "ui.common|cli.common",
            "ui.session|cli.procedure",
            "ui.inventory|ui.holders|cli.cluster|cli.join|cli.preferences",
            "ui.procedure",
            "ui.(activity|authorities|connect|expiry|join|nodes|overview|rotations|schedules|services|settings|tokens|unlock)|cli.(cert|gossip|rotation|schedule|token)",
            "ui.banner",
            "ui.shell",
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
                .resideOutsideOfPackage("dev.keyturn.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("picocli..")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("dev.keyturn.cli..")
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
                        "dev.keyturn.consul..", "dev.keyturn.cockroach", "dev.keyturn.store..", "dev.keyturn.demo")
                .should()
                .dependOnClassesThat()
                .areAssignableTo(JsonNode.class)
                .check(CLASSES);
    }

    @Test
    void noPackageHasMuchMoreThanTwentyFiles() {
        Map<String, Long> files = CLASSES.stream()
                .filter(each -> each.isTopLevelClass() && !each.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getPackageName, Collectors.counting()));
        assertThat(files).allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(22));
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
