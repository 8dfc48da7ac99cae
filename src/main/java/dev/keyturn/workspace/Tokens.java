package dev.keyturn.workspace;

import dev.keyturn.base.InputFiles;
import dev.keyturn.cluster.ConsulCluster;
import dev.keyturn.cluster.SavedClusters;
import dev.keyturn.consul.AgentConfig;
import dev.keyturn.consul.ConsulEnvironment;
import dev.keyturn.hosts.Hosts;
import dev.keyturn.preferences.Preferences;
import dev.keyturn.rotation.BatchPlan;
import dev.keyturn.rotation.BatchRequest;
import dev.keyturn.rotation.RotationPlan;
import dev.keyturn.rotation.RotationRequest;
import dev.keyturn.rotation.Rotations;
import dev.keyturn.tokens.GrantRules;
import dev.keyturn.tokens.HolderSearch;
import dev.keyturn.tokens.ListedToken;
import dev.keyturn.tokens.TokenList;
import dev.keyturn.tokens.TokenNotes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions about a saved cluster's tokens, none of which changes anything there. */
public final class Tokens {
    private final Wiring wiring;
    private final Preferences preferences;
    private final Clusters clusters;
    private final Rotations rotations;

    Tokens(Wiring wiring, Preferences preferences, Clusters clusters, Rotations rotations) {
        this.wiring = wiring;
        this.preferences = preferences;
        this.clusters = clusters;
        this.rotations = rotations;
    }

    public TokenList list(String cluster) {
        return ask(cluster, live -> TokenList.read(live, preferences.get(TokenNotes.SECTION)));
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

    /** For one token or, with {@link TokenNotes#ALL}, the cluster. Null takes the limit away. */
    public void limitAge(String cluster, String accessor, @Nullable Duration limit) {
        preferences.update(draft -> {
            draft.get(SavedClusters.SECTION).choose(cluster);
            draft.change(
                    TokenNotes.SECTION,
                    notes -> notes.change(
                            cluster,
                            accessor,
                            note -> note.withMaxAge(limit == null || limit.isZero() ? null : limit)));
        });
    }

    public TokenNotes notes() {
        return preferences.get(TokenNotes.SECTION);
    }

    private <T> T ask(String cluster, Function<ConsulCluster, T> question) {
        try (ConsulCluster live = clusters.connect(cluster, Duration.ZERO)) {
            return question.apply(live);
        }
    }

    static List<Path> usualPlaces(Wiring wiring) {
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
