package dev.keyturn.cert.journal;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Result;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.procedure.model.OpenAction;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Remedy;
import dev.keyturn.procedure.model.Resumption;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** A renewal or a rollover as it stands. */
public record CertStatus(CertRotation journal) implements Status {

    @Override
    public String standing(boolean driven) {
        String step = isFinished() || phases().isEmpty() ? "" : " at step " + journal.step();
        return state().word()
                + step
                + Status.super.standing(driven).substring(state().word().length());
    }

    @Override
    public List<String> phases() {
        return switch (journal.kind()) {
            case RENEWAL, CA_RENEWAL -> List.of();
            case CA -> List.of(journal.reverse() ? "Begin" : "Create", "Trust", "Nodes", "Clients", "Remove");
            case CONNECT -> journal.reverse() ? List.of("Check", "End") : List.of("New root", "Agents move");
        };
    }

    @Override
    public int phase() {
        return isFinished() ? phases().size() : journal.step() - 1;
    }

    @Override
    public Optional<Tally> tally() {
        List<NodeProgress> nodes = journal.nodes();
        int settled = (int) nodes.stream().filter(NodeProgress::isSettled).count();
        Tally tally = new Tally(settled, nodes.size(), settled + " of " + PlainText.count(nodes.size(), "node"));
        return phases().isEmpty() ? Optional.of(tally) : Optional.empty();
    }

    @Override
    public List<Fact> facts() {
        List<Fact> facts = new ArrayList<>();
        Function<Cert, String> name = ca ->
                journal.kind() == CertRotation.Kind.CA_RENEWAL ? "until " + PlainText.time(ca.notAfter()) : ca.name();
        cas().old().forEach(ca -> facts.add(new Fact("Old", "CA", name.apply(ca), ca.sha256())));
        cas().fresh().forEach(ca -> facts.add(new Fact("New", "CA", name.apply(ca), ca.sha256())));
        return facts;
    }

    @Override
    public List<Row> rows() {
        return journal.nodes().stream()
                .map(node -> new Row(node.site().name(), node.result(), node.detail(), actionsFor(node)))
                .toList();
    }

    @Override
    public String rowKind() {
        return "node";
    }

    @Override
    public String withoutRows() {
        return "No nodes.";
    }

    @Override
    public List<String> warnings() {
        return journal.warnings();
    }

    @Override
    public List<String> notes() {
        return aftermath().map(Aftermath::notes).orElse(List.of());
    }

    @Override
    public List<Remedy> followUps() {
        if (journal.kind() == CertRotation.Kind.CA_RENEWAL
                && !journal.unchecked().isEmpty()) {
            return List.of(Remedy.RENEW_CA);
        }
        return aftermath().filter(any -> isFinished()).stream()
                .flatMap(each -> each.leftovers().stream())
                .flatMap(each -> Stream.ofNullable(each.remedy()))
                .distinct()
                .toList();
    }
    /** Returns what the plan could not check and, at the end, each node that no handshake has shown to have loaded its files. */
    @Override
    public List<NotChecked> notChecked() {
        List<NotChecked> all = new ArrayList<>(journal.unchecked());
        for (NodeProgress node : journal.nodes()) {
            // A node does not load a user's certificate that lies in its folder.
            boolean loads = journal.kind() != CertRotation.Kind.RENEWAL
                    || node.site().leaves().stream().anyMatch(leaf -> leaf.role() != CertNode.Role.CLIENT);
            if (isFinished() && loads && (node.result() == Result.DELIVERED || node.result() == Result.CONFIRMED)) {
                all.add(new NotChecked(node.site().name(), "no handshake can show that it has loaded its files"));
            }
        }
        // Until the end the stolen node is part of the cluster, and would learn any new secret.
        aftermath().filter(any -> isFinished()).ifPresent(each -> all.addAll(each.open()));
        return all;
    }

    private Optional<Aftermath> aftermath() {
        return Optional.ofNullable(journal.aftermath());
    }

    /** There is no way back to a CA that has expired. */
    @Override
    public Optional<Instant> rollbackUntil() {
        if (journal.kind() != CertRotation.Kind.CA_RENEWAL) {
            return journal.rollbackUntil();
        }
        Instant end = cas().old().stream()
                .map(Cert::notAfter)
                .max(Comparator.naturalOrder())
                .orElse(Instant.MIN);
        return journal.rollbackUntil()
                .filter(any -> end.isAfter(journal.updated()))
                .map(until -> until.isBefore(end) ? until : end);
    }

    @Override
    public List<String> advice(Instant now) {
        List<String> advice = new ArrayList<>();
        if (isFinished() && canBeRolledBack(now)) {
            if (!journal.sites().stream().allMatch(CertNode::byHand)) {
                advice.add("Each node with host access keeps its previous files, with ." + journal.tag()
                        + " after their names. After that time, 'keyturn cluster check' deletes the keys.");
            }
        }
        if (state() == State.DONE && journal.kind() == CertRotation.Kind.CA) {
            advice.add("Back the new CA up: keyturn ca backup "
                    + journal.cas().next().substring(0, 12) + " --out FILE");
        } else if (state() == State.DONE && journal.kind() == CertRotation.Kind.CA_RENEWAL) {
            advice.add("Outside clients and colleagues need the renewed CA file: "
                    + OpenAction.of(OpenAction.Type.CLIENT_FILES, id(), "").asCommand());
        }
        return advice;
    }

    @Override
    public Outcome outcome() {
        String headline = switch (journal.kind()) {
            case RENEWAL ->
                "Renewed. Each node that Keyturn reached keeps its previous key for as long as a rollback is possible.";
            case CA ->
                (journal.request().stolen() == null
                                ? "The old CA is removed."
                                : "No node trusts the CA of the stolen key any more.")
                        + " Back the new one up under Authorities, in Signing keys.";
            case CA_RENEWAL ->
                "The CA is renewed. Give outside clients and colleagues its new file, since their copy keeps the old dates.";
            case CONNECT -> "Every agent has moved to the new root.";
        };
        return journal.reverse() ? Status.super.outcome() : new Outcome(headline, "");
    }

    @Override
    public Outcome interruption() {
        return new Outcome(
                Status.super.interruption().headline(),
                "It goes on from where it stopped. A node that was half changed gets its old files back first.");
    }

    @Override
    public boolean canBeRolledBack(Instant now) {
        return Status.super.canBeRolledBack(now)
                && journal.request().stolen() == null
                && (journal.kind() != CertRotation.Kind.CA_RENEWAL
                        || cas().old().stream().anyMatch(ca -> ca.isValidAt(now)))
                && (journal.kind() != CertRotation.Kind.CONNECT || journal.step() == 1);
    }

    /** What outside clients need comes first. The word that they have it is never the primary action. */
    @Override
    public List<OpenAction> actions(Instant now) {
        Pause pause = pause();
        Consent consent = Consent.askedBy(pause).orElse(null);
        List<OpenAction> actions = new ArrayList<>();
        if (consent == Consent.CLIENTS || (journal.kind().changesCaFiles() && state() == State.DONE)) {
            actions.add(OpenAction.of(OpenAction.Type.CLIENT_FILES, id(), "Files for clients…")
                    .ranked(isFinished() ? OpenAction.Rank.OPEN : OpenAction.Rank.PRIMARY));
        }
        if (pause != null && consent != null) {
            actions.add(consent.action(id(), pause));
        } else if (!isFinished()) {
            actions.add(OpenAction.resume(id()).ranked(OpenAction.Rank.PRIMARY));
        }
        if (pause != null && consent != Consent.CLIENTS) {
            actions.add(OpenAction.of(OpenAction.Type.AMEND, id(), "Change and resume…"));
            if (pause.code().canBeAccepted() && pause.code() != ErrorCode.HOST_UNREACHABLE) {
                actions.add(OpenAction.accept(id(), pause.code(), pause.code().consequence()));
            }
        }
        if (canBeRolledBack(now)) {
            actions.add(OpenAction.rollBack(id()));
        }
        return actions;
    }

    @Override
    public OpenAction.Question rollbackQuestion() {
        return new OpenAction.Question(
                "Roll back on " + cluster() + "?",
                switch (journal.kind()) {
                    case RENEWAL ->
                        "Each node gets its previous key and certificate back, and is reloaded, one at a time.";
                    case CA ->
                        "Every node trusts both CAs again, gets its previous certificate back, and only then drops the new CA. If outside clients may have moved, it pauses for them.";
                    case CA_RENEWAL ->
                        "Each node gets its previous CA file, key and certificate back, and is reloaded, one at a time.";
                    case CONNECT -> "This ends the rotation, unless Consul has made the new root already.";
                },
                "Roll back");
    }

    @Override
    public OpenAction.Question forgetQuestion() {
        return new OpenAction.Question(
                "Forget this rotation?",
                "It can then be neither resumed nor rolled back. The nodes and the CAs stay as they are now, but the old keys that were kept for a rollback are deleted.",
                "Forget");
    }

    @Override
    public void requireFitting(Resumption resumption) {
        resumption.requireNothingForTokens();
        resumption.requireOverrulesOnly(pause(), id());
    }

    @Override
    public void describe(Json json, boolean driven) {
        Pause pause = pause();
        String confirm = Consent.askedBy(pause).map(Consent::word).orElse(null);
        List<Cert> fresh = cas().fresh();
        describe(json, journal.kind(), journal.nodes());
        json.put("step", journal.succession() == null ? null : journal.step())
                .put("oldCas", cas().old().stream().map(Cert::sha256).toList())
                .put("newCa", fresh.isEmpty() ? null : fresh.get(0).sha256())
                .put("newCaPem", fresh.isEmpty() ? null : cas().nextPem())
                .put("pause", pause == null ? null : pause.json().put("confirm", confirm))
                .put("stolen", journal.request().stolen())
                .put("updated", journal.updated());
        aftermath().ifPresent(each -> each.describe(json));
    }

    /** Adds the keys that it has in common with its plan. */
    static void describe(Json json, CertRotation.Kind kind, List<NodeProgress> nodes) {
        json.put("kind", kind == CertRotation.Kind.RENEWAL ? "renewal" : "ca")
                .put("connect", kind == CertRotation.Kind.CONNECT)
                .put("sameKey", kind == CertRotation.Kind.CA_RENEWAL)
                .put("oldAccessor", null)
                .put("newAccessor", null)
                .put("holders", nodes.stream().map(NodeProgress::json).toList());
    }

    /** The administrator vouches for a node only where no handshake can. */
    private List<OpenAction> actionsFor(NodeProgress node) {
        return !isFinished()
                        && node.site().byHand()
                        && node.unsettled()
                        && node.site().witness().isEmpty()
                ? List.of(OpenAction.of(OpenAction.Type.CONFIRM, id(), "It has the files")
                        .bringing(Resumption.confirming(List.of(node.site().name()))))
                : List.of();
    }

    /** A renewal changes no CA. */
    private CaTransition cas() {
        return requireNonNullElse(journal.succession(), CaTransition.ofRoots("", "", ""));
    }
}
