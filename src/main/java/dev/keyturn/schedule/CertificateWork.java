package dev.keyturn.schedule;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Cancellation;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.journal.CertPlan;
import dev.keyturn.cert.journal.CertRequest;
import dev.keyturn.cert.journal.CertRotation;
import dev.keyturn.cert.nodes.CertNode;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plans the renewal of the nodes that a person has seen. Any other might have a stolen certificate, which a renewal would keep alive. */
record CertificateWork(Jobs jobs, String cluster) implements Work {
    private static final String ID = Duty.Kind.CERTIFICATES.word();
    private static final String KIND = "renewal";

    @Override
    public Survey survey(History history) {
        CertPlan plan = plan();
        Set<String> renewed = plan.nodes().stream()
                .flatMap(node -> node.leaves().stream())
                .map(CertNode.Leaf::first)
                .collect(toSet());
        Instant oldest = jobs
                .expiries()
                .scan(cluster, null, ExpiryThresholds.USUAL, progress -> {}, Cancellation.never())
                .items()
                .stream()
                .filter(item -> renewed.contains(item.id()))
                .flatMap(item -> Stream.ofNullable(item.notBefore()))
                .min(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        Map<String, Set<String>> nodes = Map.of(ID, namesIn(plan));
        return new Survey(
                List.of(new Tracked(ID, "the nodes' certificates", oldest)), nodes, nodes, plan, Duration.ZERO);
    }

    /** A renewal counts if it has served every node of the schedule, or was the schedule's own. */
    @Override
    public List<Tracked> recall(Schedule schedule, History history) {
        Set<String> nodes = schedule.seen().getOrDefault(ID, Set.of());
        Predicate<Evidence> counts = each -> each.author()
                        .filter(author -> author.schedule().equals(schedule.name()))
                        .isPresent()
                || requireNonNull(each.forward()).proofs().stream()
                        .map(Evidence.Proof::holder)
                        .collect(toSet())
                        .containsAll(nodes);
        Tracked known = schedule.secrets().get(0);
        return List.of(Stream.of(KIND, "ca")
                .flatMap(kind -> history.lastDone(kind, counts).stream())
                .filter(known.born()::isBefore)
                .max(Comparator.naturalOrder())
                .map(time -> new Tracked(ID, known.title(), time))
                .orElse(known));
    }

    @Override
    public boolean concerns(Status unfinished, Tracked secret) {
        return unfinished.journal() instanceof CertRotation;
    }

    @Override
    public Proposal propose(Schedule schedule, List<Tracked> due, History history) {
        Optional<Evidence> undone = history.undone(Set.of(KIND), schedule.approved());
        if (undone.isPresent()) {
            return Proposal.blocked(due, List.of(Work.undone(schedule, undone.get())));
        }
        CertPlan plan = plan();
        Set<String> unseen = namesIn(plan);
        unseen.removeAll(schedule.seen().getOrDefault(ID, Set.of()));
        return unseen.isEmpty()
                ? Proposal.of(plan, due)
                : Proposal.blocked(due, List.of(Work.newHolders(schedule, "it would renew " + PlainText.few(unseen))));
    }

    private CertPlan plan() {
        return jobs.renewals()
                .plan(
                        cluster,
                        new CertRequest(
                                CertRotation.Kind.RENEWAL,
                                NodePattern.parseList("*"),
                                List.of(),
                                List.of(),
                                null,
                                null,
                                null,
                                Set.of(),
                                null,
                                null,
                                "",
                                null,
                                null,
                                null));
    }

    private static Set<String> namesIn(CertPlan plan) {
        return plan.nodes().stream().map(CertNode::name).collect(Collectors.toCollection(TreeSet::new));
    }
}
