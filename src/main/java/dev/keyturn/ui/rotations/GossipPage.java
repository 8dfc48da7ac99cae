package dev.keyturn.ui.rotations;

import dev.keyturn.base.PlainText;
import dev.keyturn.gossip.GossipKeys;
import dev.keyturn.gossip.GossipRequest;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderList;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Shows which nodes have which gossip key, and asks what else is to get the next one. */
final class GossipPage extends TaskPage {
    private final BackgroundTask reading = new BackgroundTask();
    private final VBox keys =
            Views.withId("gossip-keys", new VBox(8, Views.paragraph(Texts.get("gossip.reading"), "muted")));
    private final HolderList holders;
    private final TextField without;

    GossipPage(ViewContext desk) {
        super(desk, "gossip");
        holders = new HolderList(desk, form, List.of(), GossipRequest.KINDS);
        form.add(
                Views.paragraph(Texts.get("gossip.text")),
                heading("gossip.keys"),
                keys,
                heading("gossip.holders"),
                Views.paragraph(Texts.get("gossip.holders.text"), "muted"),
                holders);
        without = NodePicker.field(desk, form, "cert.without");
        reading.start(() -> session.workspace.gossip().keys(cluster), this::show, failure -> {
            Notice notice = new Notice();
            notice.show(failure);
            keys.getChildren().setAll(notice);
        });
    }

    @Override
    public Node firstFocus() {
        return holders.lookup(".text-field");
    }

    @Override
    Supplier<Plan> read() {
        GossipRequest request = new GossipRequest(holders.holders(), Form.nodes(without), Set.of());
        return () -> session.workspace.gossip().plan(cluster, request);
    }

    private void show(GossipKeys found) {
        keys.getChildren().clear();
        for (GossipKeys.Key key : found.keys()) {
            Boolean primary = key.primary();
            Label use = primary == null
                    ? Tone.NEUTRAL.badge(Texts.get("gossip.unknown"))
                    : primary
                            ? Tone.SUCCESS.badge(Texts.get("gossip.primary"))
                            : Tone.WARNING.badge(Texts.get("gossip.spare"));
            String where =
                    String.join(", ", key.pools()) + (key.nodes().isEmpty() ? "" : ": " + PlainText.few(key.nodes()));
            keys.getChildren()
                    .add(Views.row(
                            12,
                            Views.unshrinkable(Views.label(key.fingerprint(), "mono")),
                            use,
                            Views.growing(Views.paragraph(PlainText.line(where), "muted"))));
        }
        keys.getChildren().add(Notice.ofUnchecked(found.unchecked()));
    }
}
