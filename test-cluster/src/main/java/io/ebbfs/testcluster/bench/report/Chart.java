package io.ebbfs.testcluster.bench.report;

import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** The verdicts in SVG: a bar for how many times better Ebb is, and a mark at its target. */
final class Chart {
  private static final int WIDTH = 1040;
  private static final int LEFT = 440;
  private static final int TOP = 84;
  private static final int ROW = 24;
  private static final int PER_DOUBLING = 56;
  private static final int LOWEST_POWER = -3;
  private static final int HIGHEST_POWER = 5;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String of(Results results) {
    return new Chart().draw(results.conditions(), results.verdicts());
  }

  private String draw(String conditions, List<Verdict> verdicts) {
    int bottom = TOP + ROW * verdicts.size();
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif'"
            + " font-size='12'>",
        WIDTH, bottom + ROW);
    add("<rect width='100%%' height='100%%' fill='white'/>");
    add(
        "<text x='16' y='26' font-size='16'>How many times better Ebb is. The black mark is its"
            + " target.</text>");
    text(16, 46, "start", conditions);
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
      int x = xOf(Math.pow(2, power));
      add("<path d='M%d %dV%d' stroke='%s'/>", x, TOP, bottom, power == 0 ? "#777" : "#ddd");
      text(x, TOP - 8, "middle", power < 0 ? "1/" + (1 << -power) : String.valueOf(1 << power));
    }
    for (int i = 0; i < verdicts.size(); i++) {
      bar(verdicts.get(i), TOP + ROW * i);
    }
    return svg + "</svg>\n";
  }

  private void bar(Verdict verdict, int y) {
    double advantage = verdict.advantage(verdict.ratio());
    int level = xOf(1);
    int end = xOf(advantage);
    text(LEFT - 10, y + 16, "end", verdict.figure().title() + ", against " + verdict.yardstick());
    add(
        "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>",
        Math.min(level, end), y + 5, Math.abs(end - level), verdict.met() ? "#1a7f8e" : "#d9822b");
    add(
        "<path d='M%d %dv20' stroke='black' stroke-width='2'/>",
        xOf(verdict.advantage(verdict.target())), y + 2);
    text(
        xOf(Double.MAX_VALUE) + 12,
        y + 16,
        "start",
        Tables.number(advantage) + (verdict.met() ? ", met" : ", missed"));
  }

  private static int xOf(double advantage) {
    double power = Math.log(advantage) / Math.log(2);
    double shown = Math.max(LOWEST_POWER, Math.min(HIGHEST_POWER, power));
    return LEFT + (int) Math.round((shown - LOWEST_POWER) * PER_DOUBLING);
  }

  private void text(int x, int y, String anchor, String words) {
    add(
        "<text x='%d' y='%d' text-anchor='%s'>%s</text>",
        x, y, anchor, XmlEscapers.xmlContentEscaper().escape(words));
  }

  @FormatMethod
  private void add(String format, Object... arguments) {
    svg.append(String.format(Locale.ROOT, format, arguments)).append('\n');
  }
}
