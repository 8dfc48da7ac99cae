package dev.keyturn.ui.join;

import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.Durations;
import dev.keyturn.join.listener.JoinTokens;
import dev.keyturn.join.setup.CockroachJoinTarget;
import dev.keyturn.join.setup.ConsulJoinTarget;
import dev.keyturn.join.token.JoinRequest;
import dev.keyturn.net.Endpoint;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.SecretClipboard;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Asks what a join token is to be good for. */
final class NewTokenDialog extends Form {
    private final String cluster;
    private final Joins joins;
    private final Cancellation cancellation = new Cancellation();
    private final TextField hosts = text("join.form.hosts");
    private final TextField shared = text("join.form.shared");
    private final TextField node = text("join.form.node");
    private final CheckBox server = Views.withId("join-server", tickBox("join.form.server"));
    private final TextField peers = text("join.form.peers");
    private final TextField address = text("join.form.address");
    private final TextField ttl = text("join.form.ttl", Durations.format(JoinRequest.USUAL_TTL));
    private final TextField lifetime = text("join.form.lifetime");

    NewTokenDialog(ViewContext desk) {
        super(desk);
        this.cluster = desk.cluster();
        this.joins = desk.workspace().joins();
    }

    void ask(Consumer<JoinTokens.Made> done) {
        boolean cockroach = desk.session().isCockroachChosen();
        node.setVisible(!cockroach);
        peers.setVisible(cockroach);
        Button copy = new Button(Texts.get("plan.copy"), new FontIcon(Feather.COPY));
        copy.getStyleClass().add("row-action");
        copy.setOnAction(
                event -> attempt(() -> SecretClipboard.copyText(request().command(cluster), copy)));
        Runnable importAuthority = () -> {
            result.clear();
            desk.navigation().importAuthority();
        };
        Node right = Notice.of(
                Tone.WARNING, cockroach ? CockroachJoinTarget.FULL_CONTROL : ConsulJoinTarget.FULL_CONTROL, "");
        Node modest = Views.paragraph(Texts.get("join.form.consul"), "muted");
        Views.show(server, !cockroach);
        server.selectedProperty().subscribe(ticked -> {
            Views.show(right, cockroach || ticked);
            Views.show(modest, !cockroach && !ticked);
        });
        add(right, modest, new HBox(8, copy, Views.button(Texts.get("signers.import"), importAuthority, "row-action")));
        open(Texts.get("join.form.title", cluster), "join.form.action", () -> {
            JoinRequest request = request();
            send(() -> joins.tokens().create(cluster, request, cancellation), done);
        });
        // Closing the dialog takes its layer off the stack, which locking the window does not.
        Views.lineage(this)
                .filter(each -> each.getStyleClass().contains("scrim"))
                .forEach(layer -> layer.parentProperty().subscribe(cancellation::cancel));
        prefill(
                address,
                () -> joins.likelyAddress(cluster).map(Endpoint::authority).orElse(""));
        prefill(shared, () -> String.join(", ", joins.tokens().sharedNames(cluster)));
    }

    /** What has been typed meanwhile stays. A failure shows when the token is made. */
    private static void prefill(TextField field, Supplier<String> suggestion) {
        BackgroundTask.once(
                suggestion, text -> field.setText(field.getText().isEmpty() ? text : field.getText()), failure -> {});
    }

    private JoinRequest request() {
        return JoinRequest.of(
                List.of(required(hosts), value(shared)),
                value(node),
                required(address),
                Durations.parse(required(ttl)),
                duration(lifetime),
                List.of(value(peers)),
                server.isSelected());
    }
}
