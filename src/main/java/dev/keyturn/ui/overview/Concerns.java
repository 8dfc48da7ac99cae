package dev.keyturn.ui.overview;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.InventoryItem;
import dev.keyturn.cert.inventory.view.ItemFilter;
import dev.keyturn.cert.inventory.view.Outage;
import dev.keyturn.ghost.GhostCounts;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.token.audit.AuditFinding;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.journal.Rotation;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.ui.common.Concern;
import dev.keyturn.ui.common.HolderPhrases;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Tone;
import dev.keyturn.ui.holders.HolderWords;
import dev.keyturn.ui.inventory.ItemDetails;
import dev.keyturn.ui.inventory.ItemTexts;
import dev.keyturn.ui.session.FollowedProcedure;
import dev.keyturn.ui.session.Navigation;
import dev.keyturn.ui.session.Page;
import dev.keyturn.ui.session.Session;
import dev.keyturn.ui.session.ViewContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Gathers all that needs the administrator in the chosen cluster. */
final class Concerns {
    /** From this many on, like findings share a row. */
    private static final int GROUPED_FROM = 4;

    private final Session session;
    private final Navigation go;
    private final ViewContext desk;
    private final String cluster;
    private final List<Concern> all = new ArrayList<>();

    Concerns(ViewContext desk) {
        this.desk = desk;
        this.session = desk.session();
        this.go = desk.navigation();
        this.cluster = session.cluster.get();
    }

    /** Returns them worst first. Those of one severity keep the order in which they were added. */
    List<Concern> sorted() {
        return all.stream().sorted(Concern.WORST_FIRST).toList();
    }

    /** These are of every cluster, since a procedure that has stopped must not be overlooked. */
    void addProcedures() {
        for (FollowedProcedure each : session.unfinished()) {
            String title = Texts.heading(each.title());
            Pause pause = each.status().pause();
            all.add(new Concern(
                    !each.needsAttention()
                            ? Tone.INFO
                            : each.isExposed() || pause == null || pause.code() == ErrorCode.SUCCESSOR_UNDELIVERED
                                    ? Tone.DANGER
                                    : Tone.WARNING,
                    each.badge().getText(),
                    each.status().journal() instanceof Rotation ? Texts.get("overview.rotation", title) : title,
                    (each.cluster().equals(cluster) ? "" : each.cluster() + ". ")
                            + (each.isWaiting()
                                    ? each.status().interruption().text()
                                    : pause == null || !each.needsAttention()
                                            ? ""
                                            : Texts.sentence(PlainText.shorten(
                                                    HolderPhrases.within(
                                                            pause.message(), HolderWords.knownTo(each.status())),
                                                    200))),
                    Texts.get("unfinished.action"),
                    () -> go.show(each.cluster(), Page.ROTATIONS, each.id())));
        }
    }

    void addTokens(TokenFacts facts) {
        List<ListedToken> overdue = facts.overdue();
        if (!overdue.isEmpty()) {
            String title = Texts.get("overview.overdue", PlainText.count(overdue.size(), "token"), cluster);
            add(
                    Tone.WARNING,
                    "token.overdue",
                    title,
                    HolderWords.ofTokens(overdue),
                    "token.rotate",
                    () -> rotate(facts));
        }
        for (NotChecked gap : facts.tokens().unchecked()) {
            addGap(PlainText.line(gap.source()), Texts.sentence(gap.message()));
        }
        TokenMap map = facts.map();
        if (map == null) {
            return;
        }
        List<NotChecked> gaps = map.unchecked();
        if (!gaps.isEmpty()) {
            long places = gaps.stream().map(NotChecked::source).distinct().count();
            NotChecked first = NotChecked.summarised(gaps).get(0);
            String text = PlainText.line(first.source()) + ". " + Texts.sentence(first.message());
            String title = Texts.get("overview.gaps", PlainText.count(places, "place"));
            boolean noAccess = session.hosts.get().of(cluster).isEmpty();
            add(
                    Tone.WARNING,
                    "overview.unchecked",
                    title,
                    text,
                    noAccess ? "setup.reach.action" : "overview.rescan",
                    noAccess ? go::addHostAccess : go::scanTokens);
        }
        if (!facts.exposed().isEmpty()) {
            String title = Texts.get(
                    "overview.exposed.title", PlainText.count(facts.exposed().size(), "place"));
            String text = Texts.few(facts.exposed(), entry -> HolderWords.of(entry.holder()));
            addAudited(Tone.WARNING, "overview.exposed", title, text, AuditFinding.Code.READABLE_BY_OTHERS);
        }
        if (!map.stale().isEmpty()) {
            String title =
                    Texts.get("overview.stale", PlainText.count(map.stale().size(), "setting"));
            String text = Texts.few(map.stale(), each -> HolderWords.of(each.holder()));
            addAudited(Tone.WARNING, "map.stale", title, text, AuditFinding.Code.STALE_HOLDER);
        }
        if (!facts.unheld().isEmpty()) {
            String key = gaps.isEmpty() ? "overview.unheld.title" : "overview.unheld.partly";
            String title = Texts.get(key, PlainText.count(facts.unheld().size(), "token"));
            addAudited(
                    Tone.INFO,
                    "overview.unheld",
                    title,
                    HolderWords.ofTokens(facts.unheld()),
                    AuditFinding.Code.NO_HOLDER_FOUND);
        }
    }

    private void addGap(String title, String text) {
        add(Tone.WARNING, "overview.unchecked", title, text, "overview.nodes", () -> go.show(cluster, Page.NODES, ""));
    }

    /** Its button shows the audit's findings that have the code. */
    private void addAudited(Tone tone, String wordKey, String title, String text, AuditFinding.Code code) {
        add(tone, wordKey, title, text, "overview.audit", () -> go.auditTokens(Texts.of("audit", code)));
    }
    /** A batch by age passes over what is blocked, so it is taken wherever an age picks just the overdue tokens. */
    private void rotate(TokenFacts facts) {
        List<ListedToken> overdue = facts.overdue();
        Duration age = overdue.stream()
                .map(TokenAudit::maxAgeOf)
                .min(Comparator.naturalOrder())
                .orElseThrow();
        if (overdue.size() == 1) {
            go.rotate(overdue.get(0));
        } else if (facts.tokens().all().stream()
                        .filter(token -> TokenAudit.isOurs(token) && token.isOlderThan(age, session.now()))
                        .count()
                == overdue.size()) {
            go.rotateOlderThan(age);
        } else {
            go.rotate(overdue);
        }
    }

    void addUnreadTokens(KeyturnException failure) {
        add(
                Tone.DANGER,
                "overview.unchecked",
                Texts.get("overview.ages", cluster),
                Texts.sentence(failure.getMessage()),
                "tokens.edit",
                go::editCluster);
    }

    void addGhosts() {
        GhostCounts.Last last = session.ghosts.get().of(cluster).orElse(null);
        if (last == null) {
            addScanned(
                    Tone.NEUTRAL,
                    "overview.unscanned",
                    Texts.get("overview.ghosts.never", cluster),
                    Texts.get("overview.ghosts.never.text"));
            return;
        }
        String count = PlainText.count(last.ghosts().size(), "ghost");
        String age = Texts.get("map.age", session.when(last.time()));
        if (!last.ghosts().isEmpty()) {
            add(
                    Tone.DANGER,
                    "overview.ghosts",
                    Texts.get("overview.ghosts.found", count, cluster),
                    age,
                    "overview.ghosts.show",
                    () -> go.showGhosts(cluster));
        } else if (last.unchecked() > 0) {
            addScanned(Tone.WARNING, "overview.unchecked", Texts.get("overview.ghosts.partly", count, cluster), age);
        }
    }

    private void addScanned(Tone tone, String wordKey, String title, String text) {
        add(tone, wordKey, title, text, "overview.scan", () -> go.scanForGhosts(cluster));
    }

    void addOutage(Outage outage) {
        String when = session.when(outage.since());
        String nodes = PlainText.line(PlainText.few(outage.nodes()));
        if (outage.authority().isEmpty()) {
            add(
                    Tone.DANGER,
                    "finding.expired",
                    Texts.get(outage.nodes().size() == 1 ? "overview.outage.one" : "overview.outage.nodes", nodes),
                    Texts.get("overview.outage.nodes.text", when),
                    "overview.outage.renew",
                    go::renewExpired);
        } else {
            add(
                    Tone.DANGER,
                    "finding.expired",
                    Texts.get("overview.outage.ca", PlainText.line(outage.authority())),
                    Texts.get("overview.outage.ca.text", when, nodes),
                    "cert.ca.renew",
                    () -> go.renewCa(cluster));
        }
    }

    void addCertificates(CertificateFacts facts) {
        Inventory inventory = facts.inventory();
        for (List<InventoryItem> items : facts.pressing()) {
            Finding worst = items.get(0).worst().orElseThrow();
            Tone tone = ItemTexts.tone(worst.severity());
            String word = Texts.of("finding", worst.code());
            if (items.size() >= GROUPED_FROM) {
                all.add(new Concern(
                        tone,
                        word,
                        Texts.get("overview.alike", Texts.heading(items.get(0).name()), items.size() - 1),
                        Texts.sentence(worst.message()),
                        Texts.get("overview.all", items.size()),
                        () -> go.showExpiry(ItemFilter.Sort.FINDINGS)));
            } else {
                items.forEach(item -> all.add(new Concern(
                        tone,
                        word,
                        Texts.heading(item.name()) + " \u00b7 " + ItemTexts.where(item),
                        item.findings().stream()
                                .filter(each -> each.severity() != Finding.Severity.INFO)
                                .map(each -> Texts.sentence(each.message()))
                                .collect(Collectors.joining(" ")),
                        Texts.get("overview.remedy"),
                        () -> ItemDetails.open(desk, inventory, item))));
            }
        }
    }

    /** The overview follows one cluster, and still tells where another has a critical certificate. */
    void addOtherClusters(CertificateFacts facts) {
        facts.elsewhere()
                .forEach((other, critical) -> add(
                        Tone.WARNING,
                        "overview.elsewhere",
                        Texts.get("overview.elsewhere.title", other, PlainText.count(critical, "critical finding")),
                        Texts.get("overview.elsewhere.text"),
                        "overview.switch",
                        () -> session.choose(other)));
    }

    private void add(Tone tone, String wordKey, String title, String text, String actionKey, Runnable remedy) {
        all.add(new Concern(tone, Texts.get(wordKey), title, text, Texts.get(actionKey), remedy));
    }

    void addSchedules() {
        Runnable show = () -> go.show(cluster, Page.SCHEDULES, "");
        session.damage.get().stream()
                .filter(each -> each.cluster().equals(cluster))
                .forEach(each -> add(
                        Tone.DANGER,
                        "damage." + each.kind().word(),
                        Texts.get("damage.title"),
                        HolderPhrases.sentence(each.message(), each.holders()),
                        "unfinished.action",
                        show));
        for (Schedule each : session.schedules.get()) {
            Schedule.LastPass last = each.last();
            // A pause has a row already.
            if (each.cluster().equals(cluster)
                    && last != null
                    && each.needsAttention()
                    && last.standing() != Schedule.Standing.PAUSED) {
                add(
                        Tone.WARNING,
                        "standing." + last.standing().word(),
                        Texts.get("overview.schedule", each.name()),
                        Texts.sentence(PlainText.shorten(last.message(), 200)),
                        "unfinished.action",
                        show);
            }
        }
        session.unsent.get().stream()
                .filter(letter -> !letter.failure().isEmpty())
                .findFirst()
                .ifPresent(letter -> add(
                        Tone.WARNING,
                        "standing.failed",
                        Texts.get("overview.unsent", letter.channel()),
                        Texts.sentence(letter.failure()),
                        "unfinished.action",
                        show));
    }
}
