package dev.keyturn.app.tokens;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.InputFiles;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.host.Hosts;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.inventory.GrantRules;
import dev.keyturn.token.inventory.HolderSearch;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationRequest;
import dev.keyturn.token.rotation.Rotations;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions about a saved cluster's tokens, none of which changes anything there. */
public record Tokens(Wiring wiring, Preferences preferences, Clusters clusters, Rotations rotations) {

    public TokenList list(String cluster) {
        return ask(cluster, live -> TokenList.read(live, TokenNotes.read(preferences)));
    }

    public List<GrantRules> rules(String cluster, ListedToken token) {
        return ask(cluster, live -> GrantRules.read(live.acl(), token.token()));
    }

    public HolderSearch.Result holders(String cluster, ListedToken token) {
        return ask(cluster, live -> HolderSearch.run(live, token, usualPlaces(wiring)));
    }

    public RotationPlan plan(String cluster, RotationRequest request) {
        return ask(cluster, live -> rotations.plan(live, request));
    }

    public BatchPlan plan(String cluster, BatchRequest request) {
        return ask(cluster, live -> rotations.plan(live, request));
    }

    /** Sets the limit for one token or, with {@link TokenNotes#ALL}, for the cluster. Null takes the limit away. */
    public void limitAge(String cluster, String accessor, @Nullable Duration limit) {
        preferences.update(draft -> {
            draft.get(ConsulSection.SECTION).choose(cluster);
            TokenNotes.change(
                    draft, cluster, accessor, note -> note.withMaxAge(limit == null || limit.isZero() ? null : limit));
        });
    }

    public TokenNotes notes() {
        return TokenNotes.read(preferences);
    }

    private <T> T ask(String cluster, Function<ConsulCluster, T> question) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            return question.apply(live);
        }
    }

    public static List<Path> usualPlaces(Wiring wiring) {
        String root = Hosts.searchRoot(wiring.environment());
        return Stream.of(
                        new ConsulEnvironment(wiring.environment()).tokenFile(),
                        root + InputFiles.path("~/.consul-token"),
                        root + AgentConfig.USUAL_PLACE)
                .filter(place -> !place.isEmpty())
                .map(InputFiles::path)
                .toList();
    }
}
