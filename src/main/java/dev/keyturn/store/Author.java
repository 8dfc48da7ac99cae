package dev.keyturn.store;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;

/**
 * Who makes a change, and why.
 *
 * @param ticket empty if none was given
 * @param schedule the name of the one that acts; empty for a person
 */
public record Author(String who, String ticket, String schedule) {
    public static final int LONGEST_TICKET = 200;

    public static Author person(String who) {
        return new Author(who, "", "");
    }

    public Author withTicket(String typed) {
        return new Author(who, requireTicket(typed), schedule);
    }

    /** Returns a ticket as it is stored. */
    public static String requireTicket(String typed) {
        if (typed.length() > LONGEST_TICKET) {
            throw new BadInputException(
                    "the ticket is longer than " + LONGEST_TICKET + " characters", "give its number or its address");
        }
        return PlainText.line(typed.strip());
    }

    public String inWords() {
        return schedule.isEmpty() ? who : "the schedule '" + schedule + "', run by " + who;
    }
}
