package dev.keyturn.ui.tokens;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.inventory.GrantUse;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** Shows the policies and the roles, and which tokens have each. */
final class GrantsPane extends ListPane<GrantUse> {
    GrantsPane(ViewContext desk) {
        super(desk, "tokens.mode.grants", "grants.loading");
    }

    @Override
    void enter() {
        refresh();
    }

    @Override
    Content<GrantUse> read(String cluster) {
        TokenList tokens = session.workspace.tokens().list(cluster);
        List<GrantUse> policies = session.workspace.tokens().grants(cluster, tokens, Grant.Kind.POLICY);
        List<GrantUse> roles = session.workspace.tokens().grants(cluster, tokens, Grant.Kind.ROLE);
        List<GrantUse> all = Stream.concat(policies.stream(), roles.stream()).toList();
        String summary = Texts.get("grants.summary", policies.size(), roles.size());
        return new Content<>(summary, Searchable.of(all, GrantsPane::searchText), tokens.unchecked());
    }

    @Override
    Region draw(GrantUse use) {
        Grant grant = use.source().grant();
        return row(
                Views.paragraph(PlainText.line(grant.name()), "strong"),
                use.tokens().isEmpty() ? Texts.get("grants.unused") : HolderWords.ofTokens(use.tokens()),
                Tone.NEUTRAL.badge(
                        Texts.of("grant", grant.kind()),
                        grant.kind() == Grant.Kind.ROLE ? Feather.USERS : Feather.FILE_TEXT),
                Views.button(Texts.get("grants.show"), () -> open(use), "row-action", "show-grant"));
    }

    private static String searchText(GrantUse use) {
        return Stream.concat(
                        Stream.of(
                                use.source().grant().name(),
                                use.source().description(),
                                requireNonNullElse(use.rules(), "")),
                        use.tokens().stream().map(token -> token.token().title()))
                .collect(joining("\n"));
    }

    @Override
    void open(GrantUse use) {
        Grant grant = use.source().grant();
        VBox body = new VBox(8);
        if (!use.source().description().isBlank()) {
            body.getChildren().add(Views.paragraph(PlainText.line(use.source().description())));
        }
        String rules = use.rules();
        section(
                body,
                rules == null ? "tokens.grants" : "grants.rules",
                rules == null
                        ? use.source().grants().stream().map(Grant::label)
                        : rules.replace("\t", "  ").strip().lines());
        section(body, "grants.roles", use.roles().stream().map(Grant::name));
        section(
                body,
                "view.tokens",
                use.tokens().stream()
                        .map(token -> token.accessor().replaceFirst("-.*", "") + "  "
                                + token.token().description()));
        ScrollPane scrolling = Views.scrolling(body);
        scrolling.setPrefWidth(680);
        scrolling.setMaxHeight(440);
        desk.dialogs().tell(Texts.of("grant", grant.kind()) + " " + Texts.heading(grant.name()), scrolling, () -> {});
    }

    private static void section(VBox body, String key, Stream<String> lines) {
        String text = lines.map(PlainText::line).collect(joining("\n"));
        if (!text.isEmpty()) {
            body.getChildren()
                    .addAll(Views.label(Texts.get(key), "strong"), Views.growing(Views.paragraph(text, "code")));
        }
    }
}
