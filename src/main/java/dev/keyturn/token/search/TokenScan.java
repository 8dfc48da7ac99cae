package dev.keyturn.token.search;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.live.ConsulCluster;
import dev.keyturn.consul.client.Permission;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.token.inventory.TokenMark;
import dev.keyturn.token.inventory.TokenNotes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the holders of all of a cluster's tokens in one pass. */
public final class TokenScan {
    private TokenScan() {}

    /** Changes nothing on the cluster, and keeps the map. */
    public static TokenMap run(SearchContext context, Instant now) {
        ConsulCluster cluster = context.cluster();

        if (!cluster.may(Permission.write("acl", ""))) {
            throw new KeyturnException(
                    ErrorCode.KEYTURN_LACKS_RIGHTS,
                    "Keyturn's token lacks acl:write, and so cannot read the secrets to look for",
                    "connect with a token whose policy has acl = \"write\"");
        }
        HolderSurvey survey = context.survey(List.of());
        DefaultSlots slots = DefaultSlots.read(cluster, true);
        // Listed after the search, a token that was made and delivered meanwhile is not taken for a dead one.
        TokenList tokens = TokenList.read(cluster, TokenNotes.read(context.preferences()));
        Map<String, Secret> secrets = secretsOf(cluster, tokens);
        Predicate<Secret> mayHold = survey.mayHold();
        Map<String, String> titles = new LinkedHashMap<>();
        List<TokenMap.Entry> entries = new ArrayList<>();
        for (ListedToken token : tokens.all()) {
            String accessor = token.accessor();
            if (token.is(TokenMark.ANONYMOUS)) {
                continue;
            }
            titles.put(accessor, token.token().title());
            Secret secret = secrets.getOrDefault(accessor, Secret.of(""));
            if (token.is(TokenMark.OWN)) {
                entries.add(new TokenMap.Entry(
                        accessor,
                        Holder.KEYTURN,
                        HolderSearch.Basis.FOUND,
                        "Keyturn signs in to this cluster with it",
                        ""));
            }
            if (!secret.isEmpty()
                    && (mayHold.test(secret)
                            || survey.wasSeen(accessor)
                            || !slots.having(accessor).isEmpty())) {
                survey.find(accessor, secret, slots.having(accessor))
                        .reported()
                        .forEach(each -> entries.add(TokenMap.Entry.of(accessor, each)));
            }
        }
        List<NotChecked> unchecked = new ArrayList<>(tokens.unchecked());
        if (!unchecked.isEmpty()) {
            unchecked.add(new NotChecked("stale settings", "not listed, since not every token is known"));
        }
        Stream.of(
                        cluster.blindSpots().all("the tokens that its proxies have cannot be read"),
                        slots.unchecked(),
                        survey.unchecked())
                .forEach(unchecked::addAll);
        TokenMap map = new TokenMap(
                cluster.name(),
                now,
                titles,
                entries,
                tokens.unchecked().isEmpty() ? stale(survey, slots, Set.copyOf(secrets.values())) : List.of(),
                unchecked.stream().distinct().toList());
        context.preferences().change(TokenMaps.FILE, maps -> maps.with(map));
        return map;
    }

    private static Map<String, Secret> secretsOf(ConsulCluster cluster, TokenList tokens) {
        Map<String, Secret> secrets = new HashMap<>();
        tokens.all().stream()
                .collect(Collectors.groupingBy(
                        token -> requireNonNullElse(token.datacenter(), ""),
                        Collectors.mapping(ListedToken::accessor, toSet())))
                .forEach((datacenter, accessors) ->
                        secrets.putAll(cluster.only(datacenter).acl().secretsOf(accessors)));
        return secrets;
    }

    private static List<TokenMap.Stale> stale(HolderSurvey survey, DefaultSlots slots, Set<Secret> live) {
        Map<String, TokenMap.Stale> stale = new TreeMap<>();
        Stream.concat(survey.stale(live).stream(), slots.dead().stream().map(AgentSightings::defaultSlot))
                .forEach(each -> stale.putIfAbsent(
                        each.holder().toString(),
                        new TokenMap.Stale(
                                each.holder(), each.evidence() + ", but no token of this cluster has that secret")));
        return List.copyOf(stale.values());
    }
}
