package dev.keyturn.ui.session;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.ui.common.Searchable;
import dev.keyturn.ui.common.SearchedList;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;

/** Offers a searchable list of the cluster's tokens. Those that mention some words come first, and management tokens last. */
public final class TokenPicker extends SearchedList<ListedToken> {
    /** {@code chosen} is told the accessor. */
    public TokenPicker(Session session, String words, Consumer<String> chosen) {
        super("token-search", "repair.search", "view.tokens");
        setSpacing(8);
        list.getStyleClass().add("selectable");
        list.setMinHeight(150);
        list.setPrefHeight(150);
        list.getSelectionModel().selectedItemProperty().subscribe((before, token) -> {
            if (token != null) {
                chosen.accept(token.accessor());
            }
        });
        String cluster = session.cluster.get();
        load(
                () -> usable(session.workspace.tokens().list(cluster), words),
                Texts.get("tokens.loading", cluster),
                "tokens.none");
    }

    private static Searchable<ListedToken> usable(TokenList tokens, String words) {
        Set<ListedToken> fitting = new HashSet<>(
                Searchable.of(tokens.all(), ListedToken::searchText).matching(words));
        List<ListedToken> usable = tokens.all().stream()
                .filter(each ->
                        !each.is(TokenMark.ANONYMOUS) && !each.token().grants().isEmpty())
                .sorted(Comparator.comparing((ListedToken each) -> each.is(TokenMark.MANAGEMENT))
                        .thenComparing(each -> !fitting.contains(each)))
                .toList();
        return Searchable.of(usable, ListedToken::searchText);
    }

    @Override
    protected Region row(ListedToken listed) {
        String description = PlainText.line(listed.token().description());
        String grants = listed.token().grants().stream().map(Grant::label).collect(joining(", "));
        Label name = Views.growing(Views.label(description.isBlank() ? Texts.get("tokens.untitled") : description));
        Label granted = Views.label(PlainText.shorten(PlainText.line(grants), 36), "muted");
        Label accessor = Views.unshrinkable(Views.label(listed.accessor().replaceFirst("-.*", ""), "mono", "muted"));
        return Views.spoken(name.getText(), Views.row(12, name, granted, accessor));
    }
}
