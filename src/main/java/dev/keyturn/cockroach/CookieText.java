package dev.keyturn.cockroach;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Finds a session's cookies in what was pasted or saved. No error repeats the text. */
public final class CookieText {
    private static final Pattern COOKIE = Pattern.compile("(?:^|[\\s;'\"=:])((?:session|tenant)=[!#-&(-:<-~]+)");

    private CookieText() {}

    /** As a Cookie header takes them, with the values unchanged. */
    public static Secret parse(String pasted, String source) {
        Map<String, String> cookies = new TreeMap<>();
        COOKIE.matcher(pasted)
                .results()
                .forEach(match -> cookies.putIfAbsent(match.group(1).replaceFirst("=.*", ""), match.group(1)));
        if (!cookies.containsKey("session")) {
            throw new BadInputException(
                    source + " has no session cookie",
                    "give the line that 'cockroach auth-session login USER --only-cookie' prints");
        }
        return Secret.of(String.join("; ", cookies.values()));
    }
}
