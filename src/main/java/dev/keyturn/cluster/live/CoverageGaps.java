package dev.keyturn.cluster.live;

import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.route.Node;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentInfo;
import dev.keyturn.net.tls.ConnectionException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the parts of a cluster that Keyturn cannot look into although the cluster answers. A result that leaves them out says so. */
public record CoverageGaps(ConsulCluster cluster) {
    private static final String ENTERPRISE = "Consul Enterprise";
    private static final String UNLISTED = "its namespaces and partitions could not be listed";

    /** Names the namespaces and partitions besides the default ones. If they cannot be listed, it says that there may be some. */
    public Optional<NotChecked> enterprise() {
        return cluster.recall("enterprise", this::findEnterprise).map(why -> new NotChecked(ENTERPRISE, why));
    }

    /** Returns the blocker for a change that may reach into them. */
    public Optional<Blocker> enterpriseBlocker() {
        return enterprise()
                .map(
                        gap -> new Blocker(
                                ErrorCode.ENTERPRISE_UNSUPPORTED,
                                "this cluster runs " + gap.source() + ", and " + gap.message(),
                                "make sure yourself that nothing outside the default namespace and partition depends on what is being replaced"));
    }

    /** Returns the labels of the nodes that run services with no agent. */
    public List<String> agentlessNodes() {
        return cluster.catalog()
                .agentlessNodes(cluster.members().stream().map(Node::name).collect(toSet()));
    }

    /** Returns both kinds of blind spot, for a scan. The consequence follows "it has no agent, so". */
    public List<NotChecked> all(String consequence) {
        return Stream.concat(
                        enterprise().stream(),
                        agentlessNodes().stream()
                                .map(node -> new NotChecked(node, "it has no agent, so " + consequence)))
                .toList();
    }

    private Optional<String> findEnterprise() {
        Optional<List<String>> others;
        try {
            others = cluster.whole().catalog().namespacesAndPartitions();
        } catch (ConnectionException e) {
            throw e;
        } catch (KeyturnException e) {
            // A proxy in front of the community edition may answer a route that it does not know in any way.
            return cluster.answeringAgent().filter(agent -> !agent.enterprise()).isPresent()
                    ? Optional.empty()
                    : Optional.of(UNLISTED + ": " + e.getMessage());
        }
        if (others.isEmpty()) {
            return cluster.answeringAgent().filter(AgentInfo::enterprise).map(agent -> UNLISTED);
        }
        if (!others.get().isEmpty()) {
            return Optional.of("Keyturn does not see the tokens, services and nodes of " + PlainText.few(others.get()));
        }
        return cluster.may(Permission.read("operator", ""))
                ? Optional.empty()
                : Optional.of(
                        "Keyturn's token lacks operator:read, so it cannot tell whether there are other namespaces or partitions");
    }
}
