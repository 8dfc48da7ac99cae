package dev.keyturn.ui.rotations;

import dev.keyturn.base.OutputFolder;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.renewal.CertRequest;
import dev.keyturn.cert.renewal.CertRotation;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.HostNames;
import dev.keyturn.procedure.Plan;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** The wizard's first page for a renewal or a rollover. */
final class CertPage implements FirstPage {
    private final Session session;
    private final String cluster;
    private final @Nullable String certificate;
    private final Form form = new Form();
    private final ScrollPane root = new ScrollPane(form);
    private final ComboBox<CertRotation.Kind> kind;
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
    CertPage(Session session, @Nullable List<String> renewing, @Nullable String certificate) {
        this.session = session;
        this.cluster = session.cluster.get();
        this.certificate = certificate;
        boolean consul = session.chosenConsul().isPresent();
        Label text = Views.paragraph("");
        form.add(text);
        kind = form.choice(
                "cert.kind",
                renewing != null
                        ? List.of(CertRotation.Kind.RENEWAL)
                        : List.of(CertRotation.Kind.CA, CertRotation.Kind.CONNECT));
        kind.setVisible(renewing == null && consul);
        nodes = form.text("cert.nodes", renewing == null ? "" : String.join(",", renewing));
        hosts = form.text("cert.hosts", "");
        authority.getItems().add(Optional.empty());
        session.signers.get().forEach(each -> authority.getItems().add(Optional.of(each)));
        authority.setConverter(Texts.converter(each ->
                each.map(own -> PlainText.line(own.certificate().name())).orElse(Texts.get("cert.authority.new"))));
        authority.setValue(Optional.empty());
        form.add("cert.authority", authority);
        name = form.text("cert.name", "");
        authorityLifetime = form.text("cert.calife", "");
        lifetime = form.text("cert.lifetime", "");
        without = form.text("cert.without", "");
        key = form.text("cert.key", "");
        out = form.path("cert.out", "", Views::browseFolder);
        Runnable arrange = () -> {
            CertRotation.Kind chosen = kind.getValue();
            text.setText(Texts.of("cert.text", chosen));
            Stream.of(nodes, hosts).forEach(field -> field.setVisible(chosen == CertRotation.Kind.RENEWAL));
            authority.setVisible(chosen == CertRotation.Kind.CA);
            Stream.of(name, authorityLifetime)
                    .forEach(field -> field.setVisible(chosen == CertRotation.Kind.CA
                            && authority.getValue().isEmpty()));
            Stream.of(lifetime, out).forEach(field -> field.setVisible(chosen != CertRotation.Kind.CONNECT));
            without.setVisible(chosen != CertRotation.Kind.RENEWAL);
            key.setVisible(consul && chosen != CertRotation.Kind.CONNECT);
        };
        Stream.of(kind, authority).forEach(box -> box.valueProperty().subscribe(arrange));
        arrange.run();
        form.getStyleClass().add("sheet-body");
        root.setFitToWidth(true);
    }

    CertPage choosing(CertRotation.Kind chosen) {
        kind.setValue(chosen);
        return this;
    }

    @Override
    public String name() {
        return Texts.get("cert.page");
    }

    @Override
    public Region root() {
        return root;
    }

    @Override
    public Node firstFocus() {
        return nodes.isVisible() ? nodes : kind.isVisible() ? kind : authority;
    }

    @Override
    public ObservableValue<Boolean> searching() {
        return new SimpleBooleanProperty(false);
    }

    @Override
    public Optional<Supplier<Plan>> request() {
        List<CertRequest> read = new ArrayList<>();
        form.attempt(() -> read.add(new CertRequest(
                kind.getValue(),
                nodes.isVisible() ? NodePattern.parseList(Form.required(nodes)) : List.of(),
                Form.value(without).isEmpty() ? List.of() : NodePattern.parseList(Form.value(without)),
                HostNames.parse(List.of(Form.value(hosts))),
                Form.duration(lifetime),
                Form.value(key).isEmpty() ? null : Form.value(key),
                Form.value(out).isEmpty()
                        ? null
                        : OutputFolder.at(Form.value(out)).toString(),
                Set.of(),
                certificate,
                authority
                        .getValue()
                        .filter(each -> authority.isVisible())
                        .map(each -> each.certificate().sha256())
                        .orElse(null),
                Form.value(name),
                Form.duration(authorityLifetime))));
        return read.stream()
                .findFirst()
                .map(request -> () -> session.workspace.renewals().plan(cluster, request));
    }

    @Override
    public String action() {
        return Texts.get(kind.getValue() == CertRotation.Kind.RENEWAL ? "cert.start.renewal" : "cert.start.rollover");
    }
}
