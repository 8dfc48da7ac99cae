package dev.keyturn.token.edit;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.procedure.model.Plan;
import java.util.List;
import java.util.Set;

/** What an edit would change, and what stands in its way. Making one changes nothing. */
public record EditPlan(
        String cluster, EditRequest request, TokenEdit.Changes changes, List<Blocker> blockers, List<String> warnings)
        implements Plan {
    @Override
    public List<Step> steps() {
        return changes.inWords().stream().map(words -> new Step("edit", words)).toList();
    }

    @Override
    public boolean hasWork() {
        return !steps().isEmpty();
    }

    @Override
    public Set<ErrorCode> accepted() {
        return request.accepted();
    }

    @Override
    public EditPlan accepting(Set<ErrorCode> codes) {
        return new EditPlan(cluster, request.accepting(codes), changes, blockers, warnings);
    }

    @Override
    public String asCommand() {
        return request.asCommand(cluster);
    }

    @Override
    public List<String> heading() {
        return List.of("Plan to edit '" + changes.token().title() + "' on " + cluster);
    }

    @Override
    public void describe(Json json) {
        json.put("kind", "edit")
                .put("cluster", cluster)
                .put("accessor", changes.token().accessor());
    }
}
