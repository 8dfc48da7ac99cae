package dev.keyturn.token.trial;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.NotChecked;
import dev.keyturn.token.journal.RotationContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Listens for requests with a token that does not exist, outside any trial. */
public record Refusals(Map<String, String> heard, List<NotChecked> unheard) {
    /** The words of each refusal are under a key that is the same for every one about that thing. */
    public static Refusals listen(RotationContext around, Cancellation cancellation) {
        try (LogWatch logs = new LogWatch(around.cluster(), around.ticker(), false, null)) {
            List<NotChecked> unheard = logs.open(around.cluster().nodes());
            around.ticker().pause(around.pace().listening(), cancellation);
            // A refusal that Keyturn causes shows that each log has been read up to here.
            logs.recognise(around.pace().proof(), cancellation);
            Map<String, String> heard = new TreeMap<>();
            logs.drain()
                    .forEach(each -> heard.putIfAbsent(
                            each.key(),
                            each.node() + " logged: " + each.refusal().words()));
            return new Refusals(
                    heard,
                    Stream.concat(
                                    unheard.stream(),
                                    logs.unrecognised().stream()
                                            .map(name -> new NotChecked(
                                                    name, "its log did not show a refusal that Keyturn caused")))
                            .toList());
        }
    }
}
