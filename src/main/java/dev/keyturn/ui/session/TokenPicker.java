package dev.keyturn.ui.session;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Offers a searchable list of the cluster's tokens. Those that mention some words come first, and management tokens last. */
public final class TokenPicker extends VBox {
    private record Entry(ListedToken token, String searchText) {}

    private final TextField search = new TextField();
    private final ListView<Entry> list = new ListView<>();
    private List<Entry> all = List.of();

    /** {@code chosen} is told the accessor. */
    public TokenPicker(Session session, String words, Consumer<String> chosen) {
        super(8);
        search.setId("token-search");
        search.setPromptText(Texts.get("repair.search"));
        search.setAccessibleText(search.getPromptText());
        search.textProperty().subscribe((before, now) -> refill());
        list.getStyleClass().addAll("rows", "selectable");
        list.setAccessibleText(Texts.get("view.tokens"));
        list.setMinHeight(150);
        list.setPrefHeight(150);
        Views.rows(list, TokenPicker::row);
        Label state = Views.paragraph(Texts.get("tokens.loading", session.cluster.get()), "muted");
        list.setPlaceholder(state);
        list.getSelectionModel().selectedItemProperty().subscribe((before, entry) -> {
            if (entry != null) {
                chosen.accept(entry.token.accessor());
            }
        });
        getChildren().addAll(search, list);

        String cluster = session.cluster.get();
        Predicate<String> fits = ListedToken.search(words);
        new BackgroundTask()
                .start(
                        () -> session.workspace.tokens().list(cluster).all().stream()
                                .filter(each -> !each.is(TokenMark.ANONYMOUS)
                                        && !each.token().grants().isEmpty())
                                .map(each -> new Entry(each, each.searchText()))
                                .sorted(Comparator.comparing((Entry each) -> each.token.is(TokenMark.MANAGEMENT))
                                        .thenComparing(each -> !fits.test(each.searchText)))
                                .toList(),
                        entries -> {
                            all = entries;
                            state.setText(Texts.get("tokens.none"));
                            refill();
                        },
                        failure -> state.setText(Texts.sentence(failure.messageAndHint())));
    }

    private void refill() {
        Predicate<String> wanted = ListedToken.search(search.getText());
        list.getItems()
                .setAll(all.stream()
                        .filter(each -> wanted.test(each.searchText))
                        .toList());
    }

    private static Region row(Entry entry) {
        String description = PlainText.line(entry.token.token().description());
        Label name = Views.growing(Views.label(description.isBlank() ? Texts.get("tokens.untitled") : description));
        Label accessor =
                Views.unshrinkable(Views.label(entry.token.accessor().replaceFirst("-.*", ""), "mono", "muted"));
        HBox row = new HBox(
                12,
                name,
                Views.label(
                        PlainText.shorten(
                                PlainText.line(entry.token.token().grants().stream()
                                        .map(Grant::label)
                                        .collect(joining(", "))),
                                36),
                        "muted"),
                accessor);
        row.setAlignment(Pos.CENTER_LEFT);
        row.setAccessibleText(name.getText());
        return row;
    }
}
