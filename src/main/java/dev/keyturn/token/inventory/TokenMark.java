package dev.keyturn.token.inventory;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.Worded;
import dev.keyturn.consul.acl.AclToken;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What makes a token special. */
public enum TokenMark implements Worded {
    /** Keyturn signs in with it. */
    OWN,
    /** The servers' configuration names it, so Consul re-creates it whenever it is missing. */
    INITIAL_MANAGEMENT,
    /** It was the initial management token, and is kept with no grants so that Consul does not re-create it. */
    RETIRED,
    MANAGEMENT,
    ANONYMOUS,
    LOGIN,
    VAULT,
    LEGACY,
    LOCAL;

    public static final String RETIRED_DESCRIPTION =
            "Retired initial management token. Keep it: if deleted, Consul re-creates it with full rights";

    // Vault's Consul secrets engine writes "Vault <role> <display name> <Unix time in nanoseconds>".
    private static final Pattern VAULT_DESCRIPTION = Pattern.compile("Vault \\S+ (.* )?\\d{10,19}");
    private static final Set<String> INITIAL_DESCRIPTIONS = Set.of("Master Token", "Initial Management Token");

    public static boolean isDescribedAsInitial(AclToken token) {
        return token.isManagement() && INITIAL_DESCRIPTIONS.contains(token.description());
    }

    /** A new leader creates the configured token just before the anonymous one, which tells it even if renamed. */
    static Set<TokenMark> of(AclToken token, TokenNote note, String ownAccessor, long anonymousIndex) {
        boolean retired = token.description().equals(RETIRED_DESCRIPTION)
                && token.grants().isEmpty();
        boolean looksInitial =
                isDescribedAsInitial(token) || (token.isManagement() && token.createIndex() < anonymousIndex);
        return Stream.of(values())
                .filter(mark -> switch (mark) {
                    case OWN -> token.accessor().equals(ownAccessor);
                    case INITIAL_MANAGEMENT -> !retired && requireNonNullElse(note.initialManagement(), looksInitial);
                    case RETIRED -> retired;
                    case MANAGEMENT -> token.isManagement();
                    case ANONYMOUS -> token.isAnonymous();
                    case LOGIN -> token.authMethod().isPresent();
                    case VAULT -> VAULT_DESCRIPTION.matcher(token.description()).matches();
                    case LEGACY -> token.isLegacy();
                    case LOCAL -> token.isLocal();
                })
                .collect(Collectors.toCollection(() -> EnumSet.noneOf(TokenMark.class)));
    }
}
