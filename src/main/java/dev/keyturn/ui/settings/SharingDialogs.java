package dev.keyturn.ui.settings;

import dev.keyturn.app.clusters.ClusterSharing;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.saved.Cluster;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.CheckBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Exports a cluster for a colleague, imports one, and shows the commands that came with it. */
public final class SharingDialogs {
    private SharingDialogs() {}

    static void export(ViewContext desk) {
        String cluster = desk.cluster();
        Form form = new Form(desk, Views.paragraph(Texts.get("sharing.export.text")));
        TextField file = form.path("sharing.file", Form.inHome(cluster + ".keyturn"), Browse::fileToSave);
        PasswordField password = form.password("sharing.password");
        PasswordField again = form.password("sharing.again");
        CheckBox credentials = form.add("sharing.credentials", new CheckBox(Texts.get("sharing.credentials.text")));
        form.open(Texts.get("sharing.export.title", cluster), "sharing.export.action", () -> {
            Path target = InputFiles.path(Form.required(file));
            Secret chosen = Form.repeated(password, again, "sharing.differ");
            boolean withCredentials = credentials.isSelected();
            form.save(() -> {
                if (Files.exists(target)) {
                    throw new BadInputException(Texts.get("sharing.exists", target), "");
                }
                desk.workspace().sharing().export(cluster, withCredentials, chosen, target);
            });
        });
    }

    public static void take(ViewContext desk) {
        Form form = new Form(desk);
        TextField file = form.path("sharing.file", "", Browse::file);
        PasswordField password = form.password("sharing.password");
        TextField name = form.text("sharing.name");
        form.open(Texts.get("sharing.import.title"), "sharing.import.action", () -> {
            String source = Form.required(file);
            Secret typed = Secret.of(password.getText());
            String other = Form.value(name);
            ClusterSharing sharing = desk.workspace().sharing();
            form.send(
                    () -> sharing.take(
                            ClusterSharing.read(InputFiles.read(InputFiles.path(source)), source, typed)
                                    .orElseThrow(() -> ClusterSharing.wrongPassword(source)),
                            other),
                    taken -> welcome(desk, taken.cluster(), taken.caution()));
        });
    }

    private static void welcome(ViewContext desk, Cluster cluster, Optional<String> caution) {
        desk.session().choose(cluster.name());
        Runnable last = cluster.lacksCredential() ? desk.navigation()::editCluster : () -> {};
        Runnable next = () -> approve(desk, cluster.name(), last);
        String title = Texts.get("sharing.imported", cluster.name());
        caution.ifPresentOrElse(text -> desk.dialogs().tell(title, Notice.warning(text), next), next);
    }

    /** {@code then} runs once nothing is left to approve. */
    public static void approve(ViewContext desk, String cluster, Runnable then) {
        List<String> shown = desk.session().unreviewed.get().getOrDefault(cluster, List.of());
        if (shown.isEmpty()) {
            then.run();
            return;
        }
        VBox commands = new VBox(6);
        shown.forEach(command -> commands.getChildren().add(Views.paragraph(PlainText.line(command), "code")));
        ScrollPane scrolling = Views.scrolling(commands);
        scrolling.setMaxHeight(360);
        Form form = new Form(desk, Views.paragraph(Texts.get("approve.text")), scrolling);
        Runnable approve = () -> desk.workspace().sharing().approve(cluster, shown);
        form.open(Texts.get("approve.title", cluster), "approve.action", () -> form.save(approve, then));
    }
}
