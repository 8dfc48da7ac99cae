package dev.keyturn.cli;

import dev.keyturn.base.PlainText;
import dev.keyturn.pki.Cert;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.renewal.CertListener;
import dev.keyturn.renewal.CertPlan;
import dev.keyturn.renewal.CertRotation;
import dev.keyturn.renewal.Halt;
import dev.keyturn.renewal.Site;
import dev.keyturn.renewal.Standing;
import dev.keyturn.renewal.Succession;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A renewal or a rollover and its plan, in words and as JSON. */
final class CertOutput {
    private CertOutput() {}

    static void describe(CertPlan plan, Consumer<String> line) {
        line.accept("Plan for " + plan.cluster());
        int width = plan.steps().stream()
                .mapToInt(step -> step.label().length() + 2)
                .reduce(9, Math::max);
        String last = "";
        for (CertPlan.Step step : plan.steps()) {
            String label = step.label().equals(last) ? "" : step.label();
            line.accept("  " + label + " ".repeat(width - label.length()) + step.text());
            last = step.label();
        }
        PlanOutput.describe(List.of(), plan.warnings(), plan.blockers(), plan.openBlockers(), line);
    }

    /** Ends a command that stops at the plan. */
    static int conclude(Cli cli, boolean json, CertPlan plan, List<Blocker> blockers) {
        PlanOutput.complain(cli.terminal, blockers);
        if (json) {
            head(null, plan.request().kind(), blockers.isEmpty() ? "planned" : "blocked", plan.cluster(), null)
                    .put(
                            "holders",
                            plan.nodes().stream()
                                    .map(node -> json(Standing.of(node.site(), List.of())))
                                    .toList())
                    .put("blockers", PlanOutput.json(blockers))
                    .put(
                            "steps",
                            plan.steps().stream()
                                    .map(step -> new Json()
                                            .put("phase", step.label())
                                            .put("text", step.text()))
                                    .toList())
                    .put("warnings", plan.warnings())
                    .put("command", plan.request().command(plan.cluster()))
                    .errors(plan.unchecked())
                    .printTo(cli.terminal);
        }
        int checked = Subcommand.mentionUnchecked(cli, plan.unchecked());
        return blockers.isEmpty() ? checked : Cli.ATTENTION;
    }

    /** Ends a command that drove one. */
    static int conclude(Cli cli, boolean json, CertRotation rotation) {
        show(cli, json, rotation, false);
        return rotation.finished() && rotation.notChecked().isEmpty() ? Cli.DONE : Cli.ATTENTION;
    }

    static void show(Cli cli, boolean json, CertRotation rotation, boolean driven) {
        Terminal terminal = cli.terminal;
        if (json) {
            json(rotation, driven).printTo(terminal);
        } else {
            terminal.print(rotation.title() + " on " + rotation.cluster() + ", rotation " + rotation.id() + ": "
                    + standing(rotation, driven));
            Optional.ofNullable(rotation.succession()).ifPresent(cas -> {
                cas.old().forEach(ca -> terminal.print("Old CA: " + ca.name() + ", " + ca.sha256()));
                cas.fresh().forEach(ca -> terminal.print("New CA: " + ca.name() + ", " + ca.sha256()));
            });
            Table table = new Table("NODE", "RESULT", "DETAIL");
            rotation.nodes()
                    .forEach(node -> table.row(node.site().name(), node.result().word(), node.detail()));
            table.printTo(terminal, "No nodes.");
            rotation.warnings().forEach(warning -> terminal.print("Warning: " + warning));
            if (rotation.rollbackUntil()
                    .filter(cli.wiring.clock().instant()::isBefore)
                    .isPresent()) {
                terminal.print("It can be undone until "
                        + PlainText.time(rotation.rollbackUntil().orElseThrow()) + ": keyturn rotation rollback "
                        + rotation.id());
                if (!rotation.sites().stream().allMatch(Site::byHand)) {
                    terminal.print("Each node with host access keeps its previous files, with ." + rotation.tag()
                            + " after their names. After that time, 'keyturn cluster check' deletes the keys.");
                }
                if (rotation.kind() == CertRotation.Kind.CA) {
                    terminal.print("Back the new CA up: keyturn ca backup "
                            + rotation.cas().next().substring(0, 12) + " --out FILE");
                }
            }
        }
        Subcommand.mentionUnchecked(cli, rotation.notChecked());
        Halt pause = rotation.pause();
        if (pause != null) {
            terminal.complain("paused: " + pause.message(), pause.hint());
            Stream.of(
                            pause.asksAboutClients()
                                    ? "clients %s --out D"
                                            + (pause.code().equals(Halt.CLIENTS) ? " [--reissue CERTIFICATE]..." : "")
                                    : "",
                            "resume %s"
                                    + pause.consent()
                                            .map(consent -> " --confirm " + consent.word())
                                            .orElse(""),
                            pause.code().equals(Blocker.Code.CLUSTER_UNHEALTHY.word())
                                    ? "resume %s --accept " + pause.code()
                                    : "",
                            rotation.reverse() || rotation.kind() == CertRotation.Kind.CONNECT ? "" : "rollback %s")
                    .filter(command -> !command.isEmpty())
                    .forEach(command -> terminal.tell("    keyturn rotation " + command.formatted(rotation.id())));
        }
    }

    static String standing(CertRotation rotation, boolean driven) {
        return rotation.state()
                + (rotation.finished() || rotation.kind() == CertRotation.Kind.RENEWAL
                        ? ""
                        : " at step " + rotation.step())
                + (rotation.pause() != null
                        ? (rotation.reverse() ? " (rolling back)" : "")
                        : rotation.finished() || driven ? "" : " (interrupted)");
    }

    static Json json(CertRotation rotation, boolean driven) {
        Halt pause = rotation.pause();
        Optional<Succession> cas = Optional.ofNullable(rotation.succession());
        return head(
                        rotation.id(),
                        rotation.kind(),
                        rotation.state(),
                        rotation.cluster(),
                        cas.isPresent() ? rotation.step() : null)
                .put("description", rotation.title())
                .put(
                        "oldCas",
                        cas.stream()
                                .flatMap(each -> each.old().stream())
                                .map(Cert::sha256)
                                .toList())
                .put(
                        "newCa",
                        cas.flatMap(each -> each.fresh().stream().findFirst())
                                .map(Cert::sha256)
                                .orElse(null))
                .put(
                        "newCaPem",
                        cas.map(Succession::nextPem)
                                .filter(pem -> !pem.isEmpty())
                                .orElse(null))
                .put("holders", rotation.nodes().stream().map(CertOutput::json).toList())
                .put("blockers", List.of())
                .put(
                        "pause",
                        pause == null
                                ? null
                                : new Json()
                                        .put("code", pause.code())
                                        .put("message", pause.message())
                                        .put("hint", pause.hint())
                                        .put(
                                                "confirm",
                                                pause.consent()
                                                        .map(Halt.Consent::word)
                                                        .orElse(null))
                                        .put("missed", List.of()))
                .put("reverse", rotation.reverse())
                .put("driven", driven)
                .put("started", rotation.started())
                .put("updated", rotation.updated())
                .put("rollbackUntil", rotation.rollbackUntil().orElse(null))
                .put("notes", List.of())
                .put("warnings", rotation.warnings())
                .errors(rotation.notChecked());
    }

    /** Tells on standard error what is being done, each thing once. */
    static CertListener progress(Terminal terminal) {
        return new CertListener() {
            private final Set<String> told = new HashSet<>();
            private String status = "";

            @Override
            public synchronized void changed(CertRotation rotation) {
                if (told.add(rotation.id())) {
                    terminal.tell("Rotation " + rotation.id() + ". Ctrl-C pauses it safely.");
                    rotation.nodes().stream().map(this::line).forEach(told::add);
                }
                rotation.nodes().stream()
                        .filter(Standing::isSettled)
                        .map(this::line)
                        .filter(told::add)
                        .forEach(terminal::tell);
            }

            @Override
            public synchronized void doing(String next) {
                if (!next.equals(status)) {
                    status = next;
                    terminal.tell(next);
                }
            }

            private String line(Standing node) {
                return "  " + node.site().name() + ": " + node.result().word() + "; " + node.detail();
            }
        };
    }

    private static Json head(
            @Nullable String id, CertRotation.Kind kind, String state, String cluster, @Nullable Integer step) {
        return new Json()
                .put("id", id)
                .put("kind", kind == CertRotation.Kind.RENEWAL ? "renewal" : "ca")
                .put("connect", kind == CertRotation.Kind.CONNECT)
                .put("state", state)
                .put("step", step)
                .put("cluster", cluster)
                .put("oldAccessor", null)
                .put("newAccessor", null);
    }

    private static Json json(Standing node) {
        Site site = node.site();
        return new Json()
                .put(
                        "holder",
                        site.leaves().stream()
                                .map(Site.Leaf::certificate)
                                .findFirst()
                                .or(() -> site.caFiles().stream().findFirst())
                                .map(path -> "file@" + site.name() + ":" + path)
                                .orElse("agent@" + site.name()))
                .put("node", site.name())
                .put("result", node.result().word())
                .put("byHand", site.byHand())
                .put("detail", node.detail().isEmpty() ? null : node.detail());
    }
}
