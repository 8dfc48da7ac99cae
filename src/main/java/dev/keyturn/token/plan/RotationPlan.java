package dev.keyturn.token.plan;

import static java.util.stream.Collectors.joining;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.Durations;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.procedure.Plan;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.journal.Delivery;
import dev.keyturn.token.journal.RotationOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a rotation would change, and what stands in its way. Making one changes nothing.
 *
 * @param reloaded the agents that it reloads
 */
public record RotationPlan(
        String cluster,
        RotationRequest request,
        TokenWithSecret old,
        RotationOptions terms,
        List<Delivery> deliveries,
        List<Step> steps,
        Set<String> reloaded,
        List<Blocker> blockers,
        List<String> warnings)
        implements Plan {

    @Override
    public Set<ErrorCode> accepted() {
        return terms.accepted();
    }

    @Override
    public RotationPlan accepting(Set<ErrorCode> codes) {
        RotationOptions next = terms.accepting(codes);
        return new RotationPlan(
                cluster, request.accepting(codes), old, next, deliveries, steps, reloaded, blockers, warnings);
    }

    @Override
    public List<String> heading() {
        String description = old.token().description();
        return List.of("Plan for " + old.accessor() + (description.isEmpty() ? "" : " (" + description + ")") + " on "
                + cluster);
    }

    public String holdersInWords() {
        return deliveries.isEmpty()
                ? "no holder"
                : deliveries.stream().map(each -> each.holder().toString()).collect(joining(", "));
    }

    @Override
    public void describe(Json json) {
        json.put("kind", "token")
                .put("cluster", cluster)
                .put("description", old.token().description())
                .put("oldAccessor", old.accessor())
                .put("newAccessor", null)
                .put("holders", deliveries.stream().map(Delivery::json).toList());
    }

    @Override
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
