package dev.keyturn.ui.rotations;

import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotation.Kind;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.HostNames;
import dev.keyturn.procedure.Plan;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import org.jspecify.annotations.Nullable;

/** The wizard's first page for a renewal or a rollover. */
final class CertPage extends FormPage {
    private final @Nullable String certificate;
    private final ComboBox<Kind> kind;
    private final TextField nodes;
    private final TextField hosts;
    private final ComboBox<Optional<Authority>> authority = new ComboBox<>();
    private final TextField name;
    private final TextField authorityLifetime;
    private final TextField lifetime;
    private final TextField without;
    private final TextField key;
    private final TextField out;

    /**
     * A renewal has nodes to begin with; a rollover has null.
     *
     * @param certificate the fingerprint of the only one to renew on those nodes
     */
    CertPage(ViewContext desk, @Nullable List<String> renewing, @Nullable String certificate) {
        super(desk);
        this.certificate = certificate;
        boolean consul = session.chosenConsul().isPresent();
        Label text = Views.paragraph("");
        form.add(text);
        kind = form.choice("cert.kind", renewing != null ? List.of(Kind.RENEWAL) : List.of(Kind.CA, Kind.CONNECT));
        kind.setVisible(renewing == null && consul);
        nodes = NodePicker.field(desk, form, "cert.nodes");
        nodes.setText(renewing == null ? "" : String.join(",", renewing));
        hosts = form.text("cert.hosts");
        List<Optional<Authority>> offered = new ArrayList<>(List.of(Optional.empty()));
        session.signers.get().forEach(each -> offered.add(Optional.of(each)));
        form.add("cert.authority", Views.choices(authority, offered, CertPage::nameOf));
        name = form.text("cert.name");
        authorityLifetime = form.text("cert.calife");
        lifetime = form.text("cert.lifetime");
        without = NodePicker.field(desk, form, "cert.without");
        key = form.text("cert.key");
        out = form.path("cert.out", "", Browse::folder);

        Runnable arrange = () -> {
            Kind chosen = kind.getValue();
            text.setText(Texts.of("cert.text", chosen));
            Stream.of(nodes, hosts).forEach(field -> field.setVisible(chosen == Kind.RENEWAL));
            authority.setVisible(chosen == Kind.CA);
            Stream.of(name, authorityLifetime)
                    .forEach(field -> field.setVisible(
                            chosen == Kind.CA && authority.getValue().isEmpty()));
            Stream.of(lifetime, out).forEach(field -> field.setVisible(chosen != Kind.CONNECT));
            without.setVisible(chosen != Kind.RENEWAL);
            key.setVisible(consul && chosen != Kind.CONNECT);
        };
        Stream.of(kind, authority).forEach(box -> box.valueProperty().subscribe(arrange));
        arrange.run();
    }

    CertPage choosing(Kind chosen) {
        kind.setValue(chosen);
        return this;
    }

    @Override
    public String name() {
        return Texts.get("cert.page");
    }

    @Override
    Supplier<Plan> read() {
        CertRequest request = new CertRequest(
                kind.getValue(),
                nodes.isVisible() ? NodePattern.parseList(Form.required(nodes)) : List.of(),
                Form.nodes(without),
                HostNames.parse(List.of(Form.value(hosts))),
                Form.duration(lifetime),
                Form.optional(key, path -> path),
                Form.optional(out, path -> OutputFolder.at(path).toString()),
                Set.of(),
                certificate,
                authority
                        .getValue()
                        .filter(each -> authority.isVisible())
                        .map(each -> each.certificate().sha256())
                        .orElse(null),
                Form.value(name),
                Form.duration(authorityLifetime));
        return () -> session.workspace.renewals().plan(cluster, request);
    }

    @Override
    public String lastStep() {
        return Texts.get(nodes.isVisible() ? "cert.last.renewal" : "cert.last.rollover");
    }

    @Override
    public String action() {
        return Texts.get(kind.getValue() == Kind.RENEWAL ? "cert.start.renewal" : "cert.start.rollover");
    }

    private static String nameOf(Optional<Authority> offered) {
        return offered.map(own -> PlainText.line(own.certificate().name())).orElse(Texts.get("cert.authority.new"));
    }
}
