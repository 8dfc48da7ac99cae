package dev.keyturn.token.inventory;

import dev.keyturn.consul.acl.TokenWithSecret;
import dev.keyturn.store.Section;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The preferences' section of the tokens that Keyturn has minted for itself, by cluster. */
public record OwnTokenRecords(Map<String, Adoption> clusters) {
    public static final Section<OwnTokenRecords> SECTION =
            new Section<>("own-tokens", OwnTokenRecords.class, new OwnTokenRecords(Map.of()));

    /**
     * One cluster's.
     *
     * @param description of the management token. A cluster that signs in with another is no longer adopted
     * @param since null until the first pair is in use, and once the administrator has saved another token
     * @param pending journalled before they are created: the next management token, and the next for client agents
     * @param retired the accessors of earlier ones, until they have been deleted
     */
    public record Adoption(
            String description, @Nullable Instant since, List<TokenWithSecret> pending, List<String> retired) {
        /** Tracks these until they are deleted, once the administrator has replaced one of the pair by hand. */
        public Adoption retiring(List<String> accessors, boolean stillAdopted) {
            Set<String> all = new LinkedHashSet<>(retired);
            all.addAll(accessors);
            if (stillAdopted) {
                return new Adoption(description, since, pending, List.copyOf(all));
            }
            pending.forEach(token -> all.add(token.accessor()));
            return new Adoption(description, null, List.of(), List.copyOf(all));
        }
    }

    public Optional<Adoption> of(String cluster) {
        return Optional.ofNullable(clusters.get(cluster));
    }

    /** Returns when the present pair came into use; empty for a cluster that is not adopted. */
    public Optional<Instant> since(String cluster) {
        return of(cluster).map(Adoption::since);
    }

    /** Returns whether the cluster may have tokens that Keyturn made for itself. */
    public boolean hasTokens(String cluster) {
        return of(cluster)
                .filter(each -> each.since() != null || !each.retired().isEmpty())
                .isPresent();
    }

    public OwnTokenRecords with(String cluster, @Nullable Adoption adoption) {
        Map<String, Adoption> all = new TreeMap<>(clusters);
        all.compute(cluster, (name, before) -> adoption);
        return new OwnTokenRecords(all);
    }
}
