package dev.keyturn.rotation;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Durations;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.WholeToken;
import dev.keyturn.procedure.Blocker;
import dev.keyturn.tokens.Holder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a rotation would change, and what stands in its way. Making one changes nothing.
 *
 * @param reloaded the agents that it reloads
 */
public record Plan(
        String cluster,
        RotationRequest request,
        WholeToken old,
        Terms terms,
        List<Delivery> deliveries,
        List<Step> steps,
        Set<String> reloaded,
        List<Blocker> blockers,
        List<String> warnings) {

    /** One change, in words. */
    public record Step(Rotation.Phase phase, String text) {}

    /** The blockers that have not been accepted, or cannot be. */
    public List<Blocker> openBlockers() {
        return Blocker.open(blockers, terms.accepted());
    }

    /** The same plan with exactly these blockers accepted. */
    public Plan accepting(Set<Blocker.Code> codes) {
        Terms next = terms.accepting(codes);
        return new Plan(cluster, request.accepting(codes), old, next, deliveries, steps, reloaded, blockers, warnings);
    }

    public boolean isBlocked() {
        return !openBlockers().isEmpty();
    }

    /** The command that carries out this plan, for a POSIX shell. */
    public String asCommand() {
        List<String> words =
                new ArrayList<>(List.of("keyturn", "token", "rotate", old.accessor(), "--cluster", cluster));
        terms.holders().forEach(holder -> words.addAll(List.of("--to", holder.toString())));
        if (terms.holders().isEmpty()) {
            words.add("--no-holders");
        }
        if (terms.trial() != null) {
            words.addAll(List.of("--trial", Durations.format(terms.trial())));
        }
        terms.accepted().stream().sorted().forEach(code -> words.addAll(List.of("--accept", code.word())));
        if (request.initialManagement() != null) {
            words.add("--initial-management=" + request.initialManagement());
        }
        String folder = terms.holders().stream()
                .filter(holder -> holder.kind() == Holder.Kind.RUN)
                .map(Holder::folder)
                .filter(each -> !each.isEmpty())
                .findFirst()
                .map(each -> "cd " + PlainText.shellWord(each) + " && ")
                .orElse("");
        return folder + words.stream().map(PlainText::shellWord).collect(joining(" "));
    }
}
