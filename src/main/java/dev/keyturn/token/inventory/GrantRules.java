package dev.keyturn.token.inventory;

import dev.keyturn.consul.acl.AclApi;
import dev.keyturn.consul.acl.AclToken;
import dev.keyturn.consul.acl.Grant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A grant with the rules behind it.
 *
 * @param role the role through which the token has it, or null
 * @param rules null for an identity or a template, whose rules are built into Consul
 */
public record GrantRules(
        Grant grant, @Nullable String role, @Nullable String rules) {
    /** Returns the token's grants, each role replaced by what it contains. */
    public static List<GrantRules> read(AclApi acl, AclToken token) {
        List<GrantRules> all = new ArrayList<>();
        for (Grant grant : token.grants()) {
            List<Grant> inner = grant.kind() == Grant.Kind.ROLE ? acl.grantsOfRole(grant) : List.of();
            inner.forEach(each -> all.add(of(acl, each, grant.name())));
            if (inner.isEmpty()) {
                all.add(of(acl, grant, null));
            }
        }
        return all;
    }

    private static GrantRules of(AclApi acl, Grant grant, @Nullable String role) {
        return new GrantRules(
                grant,
                role,
                grant.kind() == Grant.Kind.POLICY ? acl.rules(grant).orElse(null) : null);
    }

    public String title() {
        return grant.kind().words() + " " + grant.name() + (role == null ? "" : ", through role " + role);
    }
}
