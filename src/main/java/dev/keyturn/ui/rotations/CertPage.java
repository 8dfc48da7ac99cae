package dev.keyturn.ui.rotations;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.authority.Authority;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation.Kind;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.pki.x509.HostNames;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.ui.common.Browse;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.NodePicker;
import dev.keyturn.ui.session.Form;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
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
    private final TextField due;
    private final TextField stolen;
    private final TextField hosts;
    private final ComboBox<Optional<Authority>> authority = new ComboBox<>();
    private final TextField name;
    private final TextField authorityLifetime;
    private final TextField lifetime;
    private final TextField without;
    private final TextField key;
    private final TextField out;

    /** The page offers these kinds of work. The fingerprint is that of the only certificate to renew, or null for all. */
    CertPage(ViewContext desk, List<Kind> kinds, @Nullable String certificate) {
        super(desk);
        this.certificate = certificate;
        boolean consul = session.chosenConsul().isPresent();
        Label text = Views.paragraph("");
        form.add(text);
        kind = form.choice("cert.kind", kinds);
        kind.setVisible(kinds.size() > 1 && consul);
        nodes = NodePicker.field(desk, form, "cert.nodes");
        due = form.text("cert.due");
        stolen = NodePicker.field(desk, form, "cert.stolen");
        stolen.setVisible(false);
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
            boolean creates = chosen == Kind.CA && authority.getValue().isEmpty();
            text.setText(stolen.isVisible() ? Texts.get("cert.text.stolen") : Texts.of("cert.text", chosen));
            Stream.of(nodes, due, hosts).forEach(field -> field.setVisible(chosen == Kind.RENEWAL));
            authority.setVisible(chosen == Kind.CA);
            name.setVisible(creates);
            authorityLifetime.setVisible(creates || chosen == Kind.CA_RENEWAL);
            Stream.of(lifetime, out).forEach(field -> field.setVisible(chosen != Kind.CONNECT));
            key.setVisible(consul && chosen != Kind.CONNECT);
        };
        Views.onChange(arrange, kind.valueProperty(), authority.valueProperty(), stolen.visibleProperty());
        arrange.run();
    }

    /** Only what ends within that time is renewed, unless it is null. */
    CertPage renewing(List<String> names, @Nullable Duration within) {
        nodes.setText(String.join(",", names));
        due.setText(within == null ? "" : Durations.format(within));
        return this;
    }

    /** The name is empty if the administrator has yet to pick the node. */
    CertPage afterTheftFrom(String node) {
        stolen.setText(node);
        stolen.setVisible(true);
        return this;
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
                Form.duration(authorityLifetime),
                Form.duration(due),
                stolen.isVisible() ? Form.required(stolen) : null);
        return () -> session.workspace.renewals().plan(cluster, request);
    }

    @Override
    public String lastStep() {
        return Texts.get("cert.last." + task());
    }

    @Override
    public String action() {
        return Texts.get("cert.start." + task());
    }

    private String task() {
        return stolen.isVisible()
                ? "stolen"
                : Set.of(Kind.RENEWAL, Kind.CA_RENEWAL).contains(kind.getValue()) ? "renewal" : "rollover";
    }

    private static String nameOf(Optional<Authority> offered) {
        return offered.map(own -> PlainText.line(own.certificate().name())).orElse(Texts.get("cert.authority.new"));
    }
}
