package dev.keyturn.schedule;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.PlainText;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.schedule.saved.Duty;
import dev.keyturn.schedule.saved.Schedule;
import dev.keyturn.schedule.saved.Schedule.Tracked;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The part of a schedule that depends on what it replaces. It plans as a person's command would, and changes nothing. */
sealed interface Work permits TokenWork, CertificateWork, GossipWork {
    static Work of(Jobs jobs, String cluster, Duty duty) {
        return switch (duty.kind()) {
            case TOKENS, AGENTS -> new TokenWork(jobs, cluster, duty);
            case CERTIFICATES -> new CertificateWork(jobs, cluster);
            case GOSSIP -> new GossipWork(jobs, cluster, duty);
        };
    }

    /**
     * What a person is shown before a schedule is saved.
     *
     * @param places by the ID of each secret, the holders or the nodes that would be served
     * @param remembered those of them that a person has named before
     */
    record Survey(
            List<Tracked> secrets,
            Map<String, Set<String>> places,
            Map<String, Set<String>> remembered,
            Plan plan,
            Duration trialLength) {}

    /** A plan that may start, for these secrets. No trial is expected to take longer. */
    record Ready(Plan plan, List<Tracked> secrets, Duration trialLength) {}

    /** What keeps these secrets from being replaced. */
    record Held(List<Tracked> secrets, List<Blocker> blockers) {}

    /** What can be done about the secrets that are due. */
    record Proposal(List<Ready> ready, List<Held> held) {
        static Proposal of(Plan plan, List<Tracked> secrets) {
            return plan.blockers().isEmpty()
                    ? new Proposal(List.of(new Ready(plan, secrets, Duration.ZERO)), List.of())
                    : blocked(secrets, plan.blockers());
        }

        static Proposal blocked(List<Tracked> secrets, List<Blocker> blockers) {
            return new Proposal(List.of(), List.of(new Held(secrets, blockers)));
        }
    }

    Survey survey(History history);

    /** Returns the schedule's secrets as the evidence has them now. It asks nobody. */
    List<Tracked> recall(Schedule schedule, History history);

    /** Returns them with the ages that the cluster tells, and without those that no longer matter. */
    default List<Tracked> verify(List<Tracked> recalled, History history) {
        return recalled;
    }

    /** Returns a text that changes whenever other secrets may have become the schedule's. It is empty where none can. */
    default String fingerprint() {
        return "";
    }
    /** Returns whether an unfinished procedure is about that secret. */
    boolean concerns(Status unfinished, Tracked secret);

    Proposal propose(Schedule schedule, List<Tracked> due, History history);

    static Blocker newHolders(Schedule schedule, String what) {
        return new Blocker(
                ErrorCode.NEW_HOLDER,
                what + ", which no person has seen for this schedule",
                "if that is as it should be: keyturn schedule approve " + PlainText.shellWord(schedule.name()));
    }

    /** Whoever undid a change does not want it made again at the next pass. */
    static Blocker undone(Schedule schedule, Evidence procedure) {
        return new Blocker(
                ErrorCode.WAS_UNDONE,
                "rotation " + procedure.id() + " was rolled back or given up",
                "once the cause is mended: keyturn schedule approve " + PlainText.shellWord(schedule.name()));
    }
}
