package dev.keyturn.ui.tokens;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.PlainText;
import dev.keyturn.token.audit.TokenTask;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.holders.Mark;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/** Shows where the tokens were found, and the settings whose secret works no longer. */
final class MapPane extends ListPane<MapPane.Line> {
    private final Runnable scanned;
    private final Consumer<String> showToken;
    private String scanning = "";

    /** A stale setting has no token, and so no accessor and no basis. */
    record Line(
            Holder holder,
            String evidence,
            @Nullable String accessor,
            String title,
            HolderSearch.@Nullable Basis basis) {
        String searchText() {
            String token = requireNonNullElse(accessor, Texts.get("map.stale"));
            return String.join("\n", holder.toString(), evidence, title, token);
        }
    }

    /** {@code showToken} is given an accessor. */
    MapPane(ViewContext desk, Runnable scanned, Consumer<String> showToken) {
        super(desk, "tokens.mode.map", "map.scanning");
        this.scanned = scanned;
        this.showToken = showToken;
        offerRefresh("map.again");
    }

    @Override
    void enter() {
        String cluster = session.cluster.get();
        if (!isLoading() || !cluster.equals(scanning)) {
            scanning = "";
            load(
                    Texts.get("working"),
                    () -> session.workspace.tokens().lastMap(cluster).map(this::content),
                    () -> invite(Feather.MAP, "map.none", "map.scan"));
        }
    }

    @Override
    void refresh() {
        scanning = desk.cluster();
        super.refresh();
    }

    @Override
    Content<Line> read(String cluster) {
        TokenMap map = session.workspace.tokens().scan(cluster);
        Platform.runLater(scanned);
        return content(map);
    }

    @Override
    Region draw(Line line) {
        HBox row = row(
                Views.paragraph(HolderWords.of(line.holder), "strong"),
                Texts.sentence(line.evidence),
                line.basis == null
                        ? Tone.WARNING.badge(Texts.get("map.stale"))
                        : Mark.of(line.basis, "").badge());
        String text =
                line.accessor == null ? Texts.get("task.deliver") : PlainText.shorten(PlainText.line(line.title), 28);
        Button button = Views.button(text, () -> open(line), "row-action");
        button.setPrefWidth(220);
        row.setUserData(line.holder);
        return Views.append(row, button);
    }

    @Override
    void open(Line line) {
        if (line.accessor != null) {
            showToken.accept(line.accessor);
        } else {
            desk.navigation().begin(TokenTask.mending(line.holder, null), List.of());
        }
    }

    private Content<Line> content(TokenMap map) {
        Stream<Line> stale = map.stale().stream().map(each -> new Line(each.holder(), each.evidence(), null, "", null));
        Stream<Line> held = map.byAccessor().values().stream()
                .flatMap(List::stream)
                .map(each -> new Line(
                        each.holder(), each.evidence(), each.accessor(), map.titleOf(each.accessor()), each.basis()));
        String age = Texts.get("map.age", session.when(map.time()));
        Searchable<Line> lines = Searchable.of(Stream.concat(stale, held).toList(), Line::searchText);
        return new Content<>(map.summary() + " " + age, lines, map.unchecked());
    }
}
