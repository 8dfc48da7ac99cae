package dev.keyturn.ui.settings;

import dev.keyturn.cluster.route.HostRule;
import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.common.Views;
import dev.keyturn.ui.session.ViewContext;
import org.jspecify.annotations.Nullable;

/** Lists the chosen cluster's host access in the settings. */
final class HostsCard extends ListCard<HostRule> {
    HostsCard(ViewContext desk) {
        super(desk, "host", "hosts", "hosts.add.name");
        Views.onChange(this::refill, session.hosts, session.cluster);
        refill();
    }

    @Override
    void edit(@Nullable HostRule rule) {
        HostRuleController.open(desk, rule, null);
    }

    @Override
    void remove(HostRule rule) {
        String cluster = session.cluster.get();
        desk.confirmRemoval(
                Texts.get("hosts.remove.title", Texts.heading(rule.nodesText())),
                Texts.get("hosts.remove.text"),
                () -> session.workspace.hosts().remove(cluster, rule.nodesText()));
    }

    private void refill() {
        String none = session.isCockroachChosen() ? "hosts.none.cockroach" : "hosts.none";
        fill(session.hosts.get().of(session.cluster.get()), HostRule::nodesText, HostRule::access, none);
    }
}
