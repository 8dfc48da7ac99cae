package dev.keyturn.cluster.saved;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.consul.tls.Member;
import java.util.regex.Pattern;

/** Fills in {@code {node}} and {@code {address}}. Consul accepts names that a shell or a path would obey, so only plain ones are filled in. */
public final class NodeTemplate {

    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._:-]*");
    // With a dollar sign before it, it is a shell's variable.
    private static final Pattern FIELD = Pattern.compile("(?<!\\$)\\{(node|address)}");

    private NodeTemplate() {}

    public static String fill(String template, Member member) {
        return fill(template, member.name(), member.address());
    }

    public static String fill(String template, String name, String address) {
        return FIELD.matcher(template).replaceAll(field -> {
            String value = field.group(1).equals("node") ? name : address;
            if (!isPlain(value)) {
                throw new KeyturnException(
                        ErrorCode.UNSAFE_NAME,
                        "'" + value + "' is not plain enough to stand for " + field.group(),
                        "spell the value out for that node");
            }
            return value;
        });
    }

    public static boolean hasField(String text) {
        return FIELD.matcher(text).find();
    }

    public static boolean isPlain(String value) {
        return PLAIN.matcher(value).matches();
    }
}
