package dev.keyturn.cockroach;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.Cookie;
import okhttp3.Headers;
import okhttp3.HttpUrl;

/**
 * A session's cookie, kept as {@code session=VALUE}. From 23.1 on, a login's value is a list in quotes, in which each
 * session is followed by the name of its virtual cluster. No error repeats the text.
 */
public final class CookieText {
    /** This virtual cluster has the nodes. */
    static final String SYSTEM = "system";

    private static final String SESSION = "session";
    private static final String VALUE = "[!#-&(-:<-\\[\\]-~]++";

    /** A cookie jar and a browser's table have a tab after the name. JSON and some shells put a backslash before a quote. */
    private static final Pattern SAVED =
            Pattern.compile("(?:^|[\\s;'\"=:])" + SESSION + "[=\\t](\\\\?\"" + VALUE + "\\\\?\"|" + VALUE + ")");

    private CookieText() {}

    /** Finds the cookie in what was pasted or saved: a header, a command, a cookie jar, or the cookie alone. */
    public static Secret parse(String pasted, String source) {
        // In curl's cookie jar, this mark starts a line that is no comment.
        return SAVED.matcher(InputFiles.withoutComments(pasted.replace("#HttpOnly_", "")))
                .results()
                .findFirst()
                .map(match -> Secret.of(SESSION + "=" + match.group(1).replace("\\", "")))
                .orElseThrow(() -> new BadInputException(
                        source + " has no session cookie",
                        "give the line that 'cockroach auth-session login USER --only-cookie' prints"));
    }

    /** Returns the cookie that the reply to a login sets, with its value unchanged. */
    static Optional<Secret> setBy(HttpUrl login, Headers reply) {
        return Cookie.parseAll(login, reply).stream()
                .filter(cookie ->
                        cookie.name().equals(SESSION) && cookie.value().matches("[!-~]+"))
                .findFirst()
                .map(cookie -> Secret.of(SESSION + "=" + cookie.value()));
    }

    /**
     * Returns the Cookie header. The server picks a session from the list by the tenant cookie alone, whichever virtual
     * cluster the request goes to, so any such cookie that was saved is replaced.
     */
    static String header(Secret cookie) {
        return session(cookie) + "; tenant=" + SYSTEM;
    }

    /** Returns the virtual clusters that it has sessions for. A cookie with a single value names none. */
    static List<String> virtualClusters(Secret cookie) {
        return Pattern.compile("[^,]+,([^,\"]+)")
                .matcher(session(cookie))
                .results()
                .map(pair -> pair.group(1))
                .toList();
    }

    private static String session(Secret cookie) {
        return cookie.reveal().replaceFirst(";.*", "");
    }
}
