package dev.keyturn.schedule;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.gossip.GossipRequest;
import dev.keyturn.gossip.GossipRotation;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import dev.keyturn.token.holder.Holder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Plans the rotation of the gossip key. Gossip itself tells every member, so a new one does not block it. */
record GossipWork(Jobs jobs, String cluster, Duty duty) implements Work {
    private static final String ID = Duty.Kind.GOSSIP.word();

    @Override
    public Survey survey(History history) {
        Map<String, Set<String>> places =
                Map.of(ID, duty.holders().stream().map(Holder::toString).collect(toSet()));
        return new Survey(List.of(key(history, jobs.now())), places, places, plan(), Duration.ZERO);
    }

    @Override
    public List<Tracked> recall(Schedule schedule, History history) {
        Tracked key = key(history, schedule.approved());
        return schedule.secrets().stream()
                .map(known -> known.born().equals(key.born()) ? known : key)
                .toList();
    }

    @Override
    public boolean concerns(Status unfinished, Tracked secret) {
        return unfinished.journal() instanceof GossipRotation;
    }

    @Override
    public Proposal propose(Schedule schedule, List<Tracked> due, History history) {
        return history.undone(Set.of(ID), schedule.approved())
                .map(procedure -> Proposal.blocked(due, List.of(Work.undone(schedule, procedure))))
                .orElseGet(() -> Proposal.of(plan(), due));
    }

    /** Consul keeps no date of a key, so one that Keyturn did not make is due from the start. */
    private Tracked key(History history, Instant start) {
        return new Tracked(
                ID, "the gossip key", history.lastDone(ID, any -> true).orElse(start.minus(duty.every())));
    }

    private Plan plan() {
        return jobs.gossip().plan(cluster, new GossipRequest(duty.holders(), List.of(), Set.of()));
    }
}
