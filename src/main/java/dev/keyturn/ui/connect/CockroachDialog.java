package dev.keyturn.ui.connect;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.saved.CockroachForm;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cluster.saved.SavedCockroach.Login;
import dev.keyturn.cockroach.CookieText;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.Supplier;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Adds the login of a CockroachDB cluster to the connection dialog. */
public final class CockroachDialog extends ConnectionDialog<SavedCockroach> {

    private final ComboBox<Login> login = Views.choices(new ComboBox<>(), "login", List.of(Login.values()));
    private final TextField user = Views.prompted("cockroach.user", new TextField());
    private final PasswordField secret = Views.withId("secret", Views.growing(new PasswordField()));

    /** With no cluster to edit, a new one is added. */
    public static void open(ViewContext desk, @Nullable SavedCockroach editing) {
        new CockroachDialog(desk, editing).layOut();
    }

    private CockroachDialog(ViewContext desk, @Nullable SavedCockroach editing) {
        super(desk, "cockroach", editing);
    }

    private void layOut() {
        Login saved = editing == null ? Login.PASSWORD : editing.loginKind();
        Label loginText = Views.paragraph("", "muted");
        route.addNarrow("cockroach.login", login, user, secret).setId("login");
        login.setMinWidth(150);
        login.setValue(saved);
        login.valueProperty().subscribe(chosen -> {
            Views.show(user, chosen == Login.PASSWORD);
            Views.show(secret, chosen != Login.NONE);
            secret.clear();
            secret.setAccessibleText(Texts.of("login", chosen));
            secret.setPromptText(
                    editing != null && chosen == saved ? Texts.get("connect.kept") : Texts.of("login", chosen));
            loginText.setText(Texts.of("login.text", chosen));
        });
        user.setText(editing == null ? "" : requireNonNullElse(editing.user(), ""));
        offerOtherKind("cockroach.consul", Feather.SERVER, () -> ConsulDialog.open(desk, null));
        showWith(body(new VBox(10, server, trust, tls, route), loginText, result));
    }

    @Override
    protected void test() {
        Supplier<SavedCockroach> form = read();
        job.start(() -> session.workspace.clusters().test(form.get()), this::show, this::show);
    }

    @Override
    protected void save() {
        save(read(), cluster -> session.workspace.clusters().save(cluster, editing == null, cancellation), saved -> {});
    }

    @Override
    Supplier<SavedCockroach> read() {
        Supplier<CockroachForm> shared = readShared(name -> new CockroachForm(name, editing));
        Login way = login.getValue();
        String who = user.getText();
        Secret typed = Secret.of(secret.getText());
        return () -> {
            CockroachForm form = shared.get();
            return (switch (way) {
                        case NONE -> form.noLogin();
                        case PASSWORD -> form.password(who, typed);
                        case COOKIE ->
                            typed.isEmpty() && editing != null && editing.cookie() != null
                                    ? form
                                    : form.cookie(
                                            CookieText.parse(typed.reveal(), Texts.get("cockroach.cookie.source")));
                    })
                    .build();
        };
    }

    private void show(CockroachCluster.Discovery found) {
        List<NotChecked> problems = found.problems();
        String nodes = PlainText.count(found.nodes().size(), "node");
        String headline = found.awaitsInit()
                ? Texts.get("cockroach.uninitialised")
                : Texts.get("cockroach.reached", PlainText.line(found.version()), nodes);
        result.show(problems.isEmpty() ? Tone.SUCCESS : Tone.WARNING, headline, String.join("\n", lines(problems)));
    }
}
