package dev.keyturn.cli.schedule;

import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.notify.Channel;
import dev.keyturn.notify.Outbox;
import dev.keyturn.schedule.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(name = "list", description = "Show where notifications go, and how many each channel has yet to take.")
public final class NotifyList extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Channels channels = open(cli).channels();
        TextTable table = new TextTable("NAME", "KIND", "TO", "UNSENT", "LAST FAILURE");
        List<Json> all = new ArrayList<>();
        for (Channel channel : channels.all()) {
            List<Outbox.Letter> unsent = channels.unsent().stream()
                    .filter(letter -> letter.channel().equals(channel.name()))
                    .toList();
            Optional<String> failure = unsent.stream()
                    .map(Outbox.Letter::failure)
                    .filter(words -> !words.isEmpty())
                    .findFirst();
            table.row(
                    channel.name(),
                    channel.kind(),
                    channel.target(),
                    Integer.toString(unsent.size()),
                    failure.orElse(""));
            all.add(json(channel).put("unsent", unsent.size()).put("failure", failure.orElse(null)));
        }
        return cli.answer(
                json,
                new Json().put("channels", all),
                table,
                "Nobody is told. Add a channel with 'keyturn notify add'.");
    }

    static Json json(Channel channel) {
        return new Json()
                .put("name", channel.name())
                .put("kind", channel.kind())
                .put("target", channel.target());
    }
}
