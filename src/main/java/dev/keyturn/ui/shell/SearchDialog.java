package dev.keyturn.ui.shell;

import dev.keyturn.base.PlainText;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Dialogs;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Finds a command, or anything in any view, from one field. */
final class SearchDialog {
    private final SearchIndex index;
    private final TextField words = new TextField();
    private final ListView<SearchIndex.Hit> hits = Views.list("search.results", this::row, "selectable");
    private final Label status = Views.paragraph("", "muted");
    private final BackgroundTask finding = new BackgroundTask();
    private final Map<String, List<ListedToken>> tokens = new TreeMap<>();
    private final Set<String> awaited = new TreeSet<>();
    private final Set<String> missed = new TreeSet<>();
    private final Dialogs.Handle dialog;
    private boolean entered;

    SearchDialog(ViewContext desk, SearchIndex index) {
        this.index = index;
        words.setId("search-everything");
        words.setPromptText(Texts.get("search.prompt"));
        words.setAccessibleText(Texts.get("menu.search"));
        words.addEventFilter(KeyEvent.KEY_PRESSED, this::onKey);

        hits.setFocusTraversable(false);
        hits.setPlaceholder(Views.label(Texts.get("search.none"), "muted"));

        VBox.setVgrow(hits, Priority.ALWAYS);
        VBox card =
                Views.spoken(Texts.get("menu.search"), Views.styled(new VBox(10, words, hits, status), "search-card"));
        dialog = desk.dialogs().open(card, words, this::close);
        card.getParent().setOnMouseClicked(click -> {
            if (click.getTarget().equals(card.getParent())) {
                close();
            }
        });
        desk.session().clusterNames().forEach(cluster -> listTokens(desk.session(), cluster));
        words.textProperty().subscribe(text -> find(false));
    }

    private void listTokens(Session session, String cluster) {
        awaited.add(cluster);
        BackgroundTask.once(
                () -> session.workspace.tokens().list(cluster),
                list -> {
                    tokens.put(cluster, list.all());
                    list.unchecked().forEach(gap -> missed.add(cluster + "/" + gap.source()));
                    awaited.remove(cluster);
                    find(true);
                },
                failure -> {
                    missed.add(cluster);
                    awaited.remove(cluster);
                    find(true);
                });
    }

    /** Tokens that arrive late do not move the choice from under the Enter key. */
    private void find(boolean keepChoice) {
        String text = words.getText();
        Map<String, List<ListedToken>> listed = new TreeMap<>(tokens);
        SearchIndex.Hit chosen = keepChoice && !finding.running().get()
                ? hits.getSelectionModel().getSelectedItem()
                : null;
        status.setText(PlainText.line(
                !awaited.isEmpty()
                        ? Texts.get("search.listing", PlainText.few(awaited))
                        : !missed.isEmpty()
                                ? Texts.get("search.missed", PlainText.few(missed))
                                : Texts.get("search.keys")));
        finding.start(
                () -> index.find(text, listed),
                found -> {
                    hits.getItems().setAll(found);
                    List<String> named =
                            found.stream().map(SearchIndex.Hit::words).toList();
                    choose(chosen == null ? 0 : named.indexOf(chosen.words()));
                    if (entered) {
                        entered = false;
                        open(hits.getSelectionModel().getSelectedItem());
                    }
                },
                failure -> status.setText(Texts.sentence(failure.getMessage())));
    }

    private void onKey(KeyEvent key) {
        switch (key.getCode()) {
            case UP -> choose(hits.getSelectionModel().getSelectedIndex() - 1);
            case DOWN -> choose(hits.getSelectionModel().getSelectedIndex() + 1);
            case ENTER -> {
                // The list may still be that of the last letter but one.
                entered = finding.running().get();
                open(entered ? null : hits.getSelectionModel().getSelectedItem());
            }
            default -> {
                return;
            }
        }
        key.consume();
    }

    private void choose(int wanted) {
        int row = Math.max(0, Math.min(hits.getItems().size() - 1, wanted));
        hits.getSelectionModel().select(row);
        hits.scrollTo(Math.max(0, row - 4));
    }

    private void open(SearchIndex.@Nullable Hit hit) {
        if (hit != null) {
            close();
            hit.open().run();
        }
    }

    private void close() {
        finding.cancel();
        dialog.close();
    }

    private Region row(SearchIndex.Hit hit) {
        Label title = Views.entry(hit.icon(), 10, new Label(PlainText.shorten(PlainText.line(hit.title()), 60)));
        Label detail = Views.growing(Views.label(PlainText.line(hit.detail()), "muted"));
        detail.setPrefWidth(0);
        Label kind = Views.unshrinkable(Views.label(hit.kind(), "caption"));
        HBox row = Views.row(12, title, detail, kind);
        row.setAccessibleText(hit.kind() + ": " + title.getText() + ", " + detail.getText());
        row.setOnMouseClicked(click -> open(hit));
        return row;
    }
}
