package dev.keyturn.ui.authorities;

import static java.util.stream.Collectors.joining;

import dev.keyturn.app.certificates.SigningAuthorities;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.authority.CertificateOrder;
import dev.keyturn.pki.x509.HostNames;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Notice;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javafx.scene.control.ComboBox;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;

/** Offers what can be done with a CA that signs. Each dialog tells its result in the notice. */
record SignerDialogs(ViewContext desk, Notice outcome) {
    void create() {
        String cluster = desk.cluster();
        Form form = new Form(desk);
        TextField name = form.text("create.name");
        TextField lifetime = form.text("create.lifetime", Durations.format(Authority.LIFETIME));
        form.add(Views.paragraph(Texts.get("create.text"), "muted"));
        form.open(Texts.get("create.title"), "create.action", () -> {
            String named = Form.value(name);
            Duration length = Durations.parse(Form.required(lifetime));
            form.save(() -> signers().create(cluster.isEmpty() ? null : cluster, named, length), outcome::clear);
        });
    }

    void backUp(Authority authority) {
        Form form = new Form(desk);
        String usual = Form.inHome("ca-" + authority.sha256().substring(0, 12) + ".p12");
        TextField file = form.path("backup.file", usual, Browse::fileToSave);
        PasswordField password = form.password("import.password");
        password.setPromptText("");
        PasswordField again = form.password("backup.again");
        form.open(Texts.get("backup.title", nameOf(authority)), "backup.action", () -> {
            Path path = InputFiles.path(Form.required(file)).toAbsolutePath();
            Secret secret = Form.repeated(password, again, "backup.differs");
            Runnable done = () -> outcome.show(Tone.SUCCESS, Texts.get("backup.done", path), "");
            form.save(() -> signers().backUp(authority, secret, path), done);
        });
    }

    void issue(Authority authority) {
        Form form = new Form(desk);
        ComboBox<CertificateOrder.Kind> kind = form.choice("issue.profile", List.of(CertificateOrder.Kind.values()));
        TextField hosts = form.text("join.form.hosts");
        TextField user = form.text("issue.user");
        TextField datacenter = form.text("issue.datacenter", "dc1");
        TextField domain = form.text("issue.domain", "consul");
        TextField lifetime = form.text("join.form.lifetime");
        TextField folder = form.path("issue.folder", "", Browse::folder);
        form.add(Views.paragraph(Texts.get("issue.text"), "muted"));
        kind.setValue(
                desk.session().chosenConsul().isPresent()
                        ? CertificateOrder.Kind.CONSUL_CLI
                        : CertificateOrder.Kind.COCKROACH_CLIENT);
        kind.valueProperty().subscribe(chosen -> {
            hosts.setVisible(chosen.takesHosts());
            user.setVisible(chosen == CertificateOrder.Kind.COCKROACH_CLIENT);
            datacenter.setVisible(chosen.isConsul());
            domain.setVisible(chosen.isConsul());
        });
        form.open(Texts.get("issue.title", nameOf(authority)), "issue.action", () -> {
            CertificateOrder order = new CertificateOrder(
                    kind.getValue(),
                    HostNames.parse(List.of(Form.value(hosts))),
                    Form.value(user),
                    Form.value(datacenter),
                    Form.value(domain),
                    Form.duration(lifetime));
            String path = Form.required(folder);
            form.send(() -> signers().issue(authority, order, OutputFolder.at(path)), this::showIssued);
        });
    }

    private void showIssued(CertificateOrder.Filled filled) {
        String files = filled.files().stream().map(Path::toString).collect(joining(", "));
        outcome.show(Tone.SUCCESS, Texts.get("issue.done", files), "");
    }

    void remove(Authority authority) {
        String title = Texts.get("signers.remove.title", nameOf(authority));
        String text = Texts.get(authority.keyPem() == null ? "signers.remove.command" : "signers.remove.key");
        Runnable removal = () -> desk.change(() -> signers().remove(authority), outcome::clear);
        desk.dialogs().confirm(title, text, Texts.get("remove.action"), removal);
    }

    private static String nameOf(Authority authority) {
        return Texts.heading(authority.name());
    }

    private SigningAuthorities signers() {
        return desk.workspace().signers();
    }
}
