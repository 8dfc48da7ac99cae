package dev.keyturn.app.tokens;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.cluster.saved.ConsulSection;
import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.Grant;
import dev.keyturn.consul.acl.GrantSource;
import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.consul.client.ConsulEnvironment;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.consul.config.AgentConfig;
import dev.keyturn.host.Hosts;
import dev.keyturn.net.FanOut;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.edit.EditPlan;
import dev.keyturn.token.edit.EditPlanner;
import dev.keyturn.token.edit.EditRequest;
import dev.keyturn.token.inventory.GrantRules;
import dev.keyturn.token.inventory.GrantUse;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.journal.Purpose;
import dev.keyturn.token.journal.RotationContext;
import dev.keyturn.token.plan.BatchPlan;
import dev.keyturn.token.plan.BatchPlanner;
import dev.keyturn.token.plan.BatchRequest;
import dev.keyturn.token.plan.HandoverPlan;
import dev.keyturn.token.plan.HandoverPlanner;
import dev.keyturn.token.plan.HandoverRequest;
import dev.keyturn.token.plan.RotationPlan;
import dev.keyturn.token.plan.RotationPlanner;
import dev.keyturn.token.plan.RotationRequest;
import dev.keyturn.token.rotation.Rotations;
import dev.keyturn.token.search.HolderSearch;
import dev.keyturn.token.search.TokenMap;
import dev.keyturn.token.search.TokenMaps;
import dev.keyturn.token.search.TokenScan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The questions about a saved cluster's tokens, none of which changes anything there. */
public record Tokens(Wiring wiring, Preferences preferences, Clusters clusters, Rotations rotations) {

    public TokenList list(String cluster) {
        return ask(cluster, live -> TokenList.read(live, TokenNotes.read(preferences)));
    }

    /** Returns the tokens that have all of these rights. Consul is asked about one token for each set of grants. */
    public List<ListedToken> allowedTo(String cluster, List<Permission> rights) {
        return ask(cluster, live -> {
            List<ListedToken> all = TokenList.read(live, notes()).all();
            if (rights.isEmpty()) {
                return all;
            }
            Collection<List<ListedToken>> alike = all.stream()
                    .filter(each ->
                            !each.is(TokenMark.ANONYMOUS) && !each.accessor().isEmpty())
                    .collect(Collectors.groupingBy(
                            each -> List.of(
                                    each.token().grants(),
                                    each.token().isLocal(),
                                    requireNonNullElse(each.datacenter(), "")),
                            LinkedHashMap::new,
                            Collectors.toList()))
                    .values();
            return FanOut.filter(List.copyOf(alike), same -> isAllowed(same.get(0), live, rights)).stream()
                    .flatMap(List::stream)
                    .toList();
        });
    }

    /** A token whose secret cannot be read is given the benefit of the doubt. */
    private static boolean isAllowed(ListedToken token, ConsulCluster live, List<Permission> rights) {
        AclApi acl = token.scope(live).acl();
        return acl.token(token.accessor())
                .map(TokenWithSecret::secret)
                .filter(secret ->
                        !secret.isEmpty() && !acl.lacking(secret, rights).isEmpty())
                .isEmpty();
    }

    public List<GrantRules> rules(String cluster, ListedToken token) {
        return ask(cluster, live -> GrantRules.read(live.acl(), token.token()));
    }

    public HolderSearch.Result holders(String cluster, ListedToken token) {
        return ask(cluster, live -> HolderSearch.run(rotations.around(live).search(), token));
    }

    /** Searches for the holders of all tokens, and keeps the map. */
    public TokenMap scan(String cluster) {
        return look(
                        cluster,
                        around -> TokenScan.run(around.search(), wiring.clock().instant()))
                .withRemembered(notes());
    }

    /** Returns the map of the last scan, with what plans and procedures have changed since. It asks nobody. */
    public Optional<TokenMap> lastMap(String cluster) {
        return preferences
                .read(TokenMaps.FILE)
                .of(cluster)
                .map(map -> map.updated(
                        rotations.records().deleted(), rotations.records().madeSince(map.time()), notes()));
    }

    public TokenAudit.Report audit(String cluster) {
        return look(cluster, TokenAudit::run);
    }

    /** Returns the policies or the roles. The list has the tokens that may have them. */
    public List<GrantUse> grants(String cluster, TokenList tokens, Grant.Kind kind) {
        return ask(cluster, live -> GrantUse.read(live, tokens, kind));
    }

    /** Returns all policies and roles, for one to be picked. */
    public List<Grant> grantNames(String cluster) {
        return ask(
                cluster,
                live -> Stream.of(Grant.Kind.POLICY, Grant.Kind.ROLE)
                        .flatMap(kind -> live.only("").acl().sources(kind).stream())
                        .map(GrantSource::grant)
                        .sorted(Comparator.comparing(Grant::name))
                        .toList());
    }

    public HandoverPlan plan(String cluster, HandoverRequest request) {
        return look(cluster, around -> HandoverPlanner.plan(around, request));
    }

    public EditPlan plan(String cluster, EditRequest request) {
        return look(cluster, around -> EditPlanner.plan(around, request));
    }

    /** Plans one token's retirement, or a batch of several. */
    public Plan planRetirement(String cluster, List<String> tokens, @Nullable Duration trial, Set<ErrorCode> accepted) {
        return tokens.size() == 1
                ? look(
                        cluster,
                        around -> RotationPlanner.plan(
                                around,
                                RotationRequest.of(tokens.get(0), List.of(), trial)
                                        .accepting(accepted),
                                Purpose.RETIREMENT))
                : plan(cluster, BatchRequest.retiring(tokens, trial, accepted));
    }

    public RotationPlan plan(String cluster, RotationRequest request) {
        return look(cluster, around -> RotationPlanner.plan(around, request, Purpose.ROTATION));
    }

    public BatchPlan plan(String cluster, BatchRequest request) {
        return look(cluster, around -> new BatchPlanner(around, request).plan());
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

    /** Asks a question for which nothing has to be read twice. */
    private <T> T look(String cluster, Function<RotationContext, T> question) {
        return ask(cluster, live -> {
            live.freeze();
            return question.apply(rotations.around(live));
        });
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
