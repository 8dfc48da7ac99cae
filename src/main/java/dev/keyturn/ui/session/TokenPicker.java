package dev.keyturn.ui.session;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.token.inventory.ListedToken;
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
    public TokenPicker(Session session, String words, Consumer<ListedToken> chosen) {
        this(session, words, List.of(), chosen);
    }

    /** Only the tokens that have all of these rights are listed. */
    public TokenPicker(Session session, String words, List<Permission> rights, Consumer<ListedToken> chosen) {
        super("token-search", "repair.search", "view.tokens");
        setSpacing(8);
        list.getStyleClass().add("selectable");
        list.setMinHeight(150);
        list.setPrefHeight(150);
        list.getSelectionModel().selectedItemProperty().subscribe((before, token) -> {
            if (token != null) {
                chosen.accept(token);
            }
        });
        String cluster = session.cluster.get();
        load(
                () -> usable(session.workspace.tokens().allowedTo(cluster, rights), words),
                Texts.get("tokens.loading", cluster),
                rights.isEmpty() ? "tokens.none" : "repair.none");
    }

    private static Searchable<ListedToken> usable(List<ListedToken> tokens, String words) {
        Set<ListedToken> fitting =
                new HashSet<>(Searchable.of(tokens, ListedToken::searchText).matching(words));
        List<ListedToken> usable = tokens.stream()
                .filter(each -> !each.is(TokenMark.ANONYMOUS)
                        && !each.token().isTemporary()
                        && !each.token().grants().isEmpty())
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
