package dev.keyturn.ui.shell;

import static java.util.stream.Collectors.joining;

import dev.keyturn.activity.Activity;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;

/** Holds everything that the views list, of all clusters, as it stood when the search was opened. It may be asked on any thread. */
final class SearchIndex {
    private static final int MOST_OF_A_KIND = 20;

    private final ViewContext desk;

    private final List<Action> actions;
    private final List<String> clusters;
    private final Inventory inventory;
    private final List<FollowedProcedure> procedures;
    private final List<JoinRecord> joins;
    private final GhostCounts ghosts;
    private final List<Activity.Entry> activity;
    private final Instant now;

    /** A hit is something found. It must be opened on the FX thread. */
    record Hit(Ikon icon, String kind, String title, String detail, Runnable open) {
        String words() {
            return title + "\n" + detail;
        }
    }

    SearchIndex(ViewContext desk, Inventory inventory, List<Action> actions) {
        Session session = desk.session();
        this.desk = desk;

        this.actions = actions;
        this.clusters = session.clusterNames();
        this.inventory = inventory;
        this.procedures = session.procedures.get();
        this.joins = session.joinTokens.get();
        this.ghosts = session.ghosts.get();
        this.activity = session.activity.get();
        this.now = session.now();
    }

    /** Returns only the commands and the clusters if there are no words. The tokens are those that have been listed so far, by cluster. */
    List<Hit> find(String words, Map<String, List<ListedToken>> tokens) {
        Predicate<String> search = ListedToken.search(words);
        Predicate<Hit> matches = hit -> search.test(hit.words().toLowerCase(Locale.ROOT));
        List<Stream<Hit>> kinds = new ArrayList<>(List.of(
                clusters.stream().map(this::cluster).filter(matches),
                actions.stream().map(this::command).filter(matches)));
        if (words.isBlank()) {
            return kinds.stream().flatMap(kind -> kind).toList();
        }
        tokens.forEach((cluster, all) -> kinds.add(
                all.stream().filter(token -> search.test(token.searchText())).map(token -> hit(cluster, token))));
        kinds.add(inventory.items().stream()
                .filter(item -> item.kind() != InventoryItem.Kind.TOKEN)
                .filter(ItemFilter.containing(words))
                .map(this::hit));
        kinds.addAll(List.of(
                procedures.stream().map(this::hit).filter(matches),
                clusters.stream().flatMap(this::ghostsOf).filter(matches),
                joins.stream().map(this::hit).filter(matches),
                activity.stream().map(this::hit).filter(matches)));
        return kinds.stream().flatMap(kind -> kind.limit(MOST_OF_A_KIND)).toList();
    }

    private Hit command(Action action) {
        return new Hit(
                Feather.CHEVRON_RIGHT, Texts.get("search.command"), action.text(), action.keysInWords(), action.run());
    }

    private Hit cluster(String name) {
        return new Hit(
                Feather.SERVER,
                Texts.get("settings.cluster"),
                name,
                "",
                () -> desk.session().choose(name));
    }

    private Hit hit(String cluster, ListedToken token) {
        return inView(Page.TOKENS, "search.token", token.token().title(), cluster, token.accessor(), token.accessor());
    }

    private Hit hit(InventoryItem item) {
        return new Hit(
                ItemTexts.icon(item),
                Texts.of("item.kind", item.kind()),
                item.name(),
                details(ItemTexts.where(item), Texts.get("search.ends", ItemTexts.left(item.end(), now))),
                () -> ItemDetails.open(desk, inventory, item));
    }

    private Hit hit(FollowedProcedure procedure) {
        String more = details(procedure.id(), PlainText.time(procedure.status().started(), now));
        return inView(Page.ROTATIONS, "search.rotation", procedure.title(), procedure.cluster(), more, procedure.id());
    }

    private Stream<Hit> ghostsOf(String cluster) {
        return ghosts.of(cluster).stream()
                .flatMap(last -> last.ghosts().stream()
                        .map(ghost -> inView(
                                Page.SERVICES, "search.ghost", ghost, cluster, PlainText.time(last.time(), now), "")));
    }

    private Hit hit(JoinRecord token) {
        String more = details(token.id(), token.state(now).word());
        return inView(Page.JOIN, "search.join", token.title(), token.cluster(), more, token.id());
    }

    private Hit hit(Activity.Entry entry) {
        String own = entry.cluster();
        Runnable open = () -> desk.navigation()
                .show(own != null && clusters.contains(own) ? own : desk.cluster(), Page.ACTIVITY, entry.message());
        String detail = details(own, PlainText.time(entry.time(), now));
        return new Hit(Page.ACTIVITY.icon, Page.ACTIVITY.title(), entry.message(), detail, open);
    }

    /** Returns a hit that has a view of the cluster reveal the item. */
    private Hit inView(Page page, String kindKey, String title, String cluster, String more, String item) {
        Runnable open = () -> desk.navigation().show(cluster, page, item);
        return new Hit(page.icon, Texts.get(kindKey), title, details(cluster, more), open);
    }

    private static String details(@Nullable String... parts) {
        return Stream.of(parts).filter(part -> part != null && !part.isEmpty()).collect(joining(" \u00b7 "));
    }
}
