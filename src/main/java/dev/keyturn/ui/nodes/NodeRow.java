package dev.keyturn.ui.nodes;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.Sighting;
import dev.keyturn.cluster.disk.HostReport;
import dev.keyturn.cluster.disk.NodeState;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.control.Label;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** One node as the table shows it, with the certificate of its own that ends first. */
record NodeRow(NodeState node, @Nullable InventoryItem certificate) {
    /** What is missing first, in the order in which it has to be put right. */
    enum Need {
        CONNECTION,
        RENEWAL,
        HOST_FIX,
        HOST_ACCESS,
        NOTHING
    }

    static List<NodeRow> of(List<NodeState> nodes, Inventory inventory, String cluster) {
        Map<String, InventoryItem> soonest = new HashMap<>();
        for (InventoryItem item : inventory.items()) {
            for (Sighting each : item.sightings()) {
                if (each.cluster().equals(cluster)
                        && item.kind().isCertificate()
                        && item.kind() != InventoryItem.Kind.AUTHORITY) {
                    soonest.putIfAbsent(each.node(), item);
                }
            }
        }
        return nodes.stream()
                .map(node -> new NodeRow(node, soonest.get(node.name())))
                .sorted(Comparator.comparing((NodeRow row) -> row.certificate == null || !row.certificate.isPressing())
                        .thenComparing(NodeRow::need)
                        .thenComparing(row -> row.node.name()))
                .toList();
    }

    Need need() {
        if (node.host() != null
                && certificate != null
                && certificate.kind() != InventoryItem.Kind.AUTOMATIC
                && certificate.isPressing()
                && (node.unreachable() == null || certificate.has(Finding.Severity.CRITICAL))) {
            return Need.RENEWAL;
        }
        if (node.unreachable() != null) {
            return Need.CONNECTION;
        }
        return node.host() == null
                ? Need.HOST_ACCESS
                : node.isReadable() && node.isFixable() ? Need.NOTHING : Need.HOST_FIX;
    }

    Instant end() {
        return certificate == null ? Instant.MAX : certificate.end();
    }

    Label reach() {
        return node.unreachable() == null ? yes() : Tone.DANGER.badge(Texts.get("nodes.no"));
    }

    Label read() {
        return node.host() == null ? noAccess() : node.isReadable() ? yes() : Tone.DANGER.badge(Texts.get("nodes.no"));
    }

    Label fix() {
        return node.host() == null
                ? noAccess()
                : node.isFixable()
                        ? yes()
                        : node.host().user() == null
                                ? Tone.DANGER.badge(Texts.get("nodes.no"))
                                : Tone.WARNING.badge(Texts.get("nodes.partly"));
    }

    /** Returns a sentence each for its route, its host access and its certificate. */
    List<String> details(Instant now) {
        KeyturnException unreachable = node.unreachable();
        HostReport host = node.host();
        List<String> lines = new ArrayList<>(List.of(PlainText.line(Texts.get("nodes.route", node.route()))
                + (unreachable == null ? "" : " " + Texts.sentence(unreachable.messageAndHint()))));
        if (host == null) {
            lines.add(Texts.get("nodes.host.none"));
        } else {
            lines.add(PlainText.line(Texts.get("nodes.host", host.rule().access()))
                    + (host.user() == null || node.isFixable()
                            ? ""
                            : " " + PlainText.line(Texts.get("nodes.host.user", host.user()))));
            host.problems().forEach(problem -> lines.add(Texts.sentence(problem.messageAndHint())));
        }
        if (certificate != null) {
            lines.add(PlainText.line(
                    Texts.get("nodes.certificate", certificate.name(), PlainText.time(certificate.end(), now))));
            certificate
                    .worst()
                    .ifPresent(finding ->
                            lines.add(Texts.sentence(finding.message()) + " " + Texts.sentence(finding.remedy())));
        }
        return lines;
    }

    private static Label yes() {
        return Tone.SUCCESS.badge(Texts.get("nodes.yes"));
    }

    private static Label noAccess() {
        return Tone.NEUTRAL.badge(Texts.get("nodes.no"), Feather.MINUS_CIRCLE);
    }
}
