package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * Headless Chromium, used as a person would: by what is on the screen, and by what it is called.
 */
final class Browser implements AutoCloseable {
  private static final String SCREENSHOTS = System.getProperty("ebb.screenshots");
  private static final int MOST_TAB_STOPS = 40;

  /** Something that is done in a tab of its own. */
  interface Visit {
    void run() throws Exception;
  }

  private final ChromeDriver driver;

  Browser(Path profile) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium").orElseThrow())
            .addArguments(
                "--headless",
                "--user-data-dir=" + profile,
                "--no-first-run",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-dev-shm-usage",
                "--disable-gpu",
                "--disable-quic",
                "--disable-sync");
    if (new UnixSystem().getUid() == 0) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, Level.WARNING.getName()));
    // Given both programs, Selenium downloads nothing and reports to nobody.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                .withTimeout(Duration.ofMinutes(1))
                .build(),
            options);
    resize(1280);
  }

  static boolean isInstalled() {
    return onPath("chromium").isPresent() && onPath("chromedriver").isPresent();
  }

  private static Optional<File> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(dir -> new File(dir, program))
        .filter(File::canExecute)
        .findFirst();
  }

  void open(String url) {
    driver.get(url);
  }

  String url() {
    return driver.getCurrentUrl();
  }

  void back() {
    driver.navigate().back();
  }

  void reload() {
    driver.navigate().refresh();
  }

  /** A new tab shares nothing with the others but the browser. */
  void inNewTab(Visit visit) throws Exception {
    String first = driver.getWindowHandle();
    driver.switchTo().newWindow(WindowType.TAB);
    try {
      resize(1280);
      visit.run();
    } finally {
      driver.close();
      driver.switchTo().window(first);
    }
  }

  Object script(String body, Object... arguments) {
    return driver.executeScript(body, arguments);
  }

  String text(String selector) {
    return (String)
        script("return document.querySelector(arguments[0])?.innerText ?? ''", selector);
  }

  int count(String selector) {
    return ((Long) script("return document.querySelectorAll(arguments[0]).length", selector))
        .intValue();
  }

  void awaitText(String selector, String... parts) {
    patiently().untilAsserted(() -> assertThat(text(selector)).contains(parts));
  }

  void awaitCount(String selector, int expected) {
    patiently().untilAsserted(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
  }

  static ConditionFactory patiently() {
    return await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(WebDriverException.class);
  }

  /** With the mouse, once it is there. While a dialog is open, nothing outside it counts. */
  void click(String name) {
    patiently().untilAsserted(() -> control(name).click());
  }

  void shiftClick(String name) {
    new Actions(driver).keyDown(Keys.SHIFT).click(control(name)).keyUp(Keys.SHIFT).perform();
  }

  private WebElement control(String name) {
    String scope = count("dialog[open]") > 0 ? "//dialog" : "";
    String named = "[normalize-space()='%1$s' or @aria-label='%1$s']".formatted(name);
    return driver.findElement(
        By.xpath(scope + "//*[self::a or self::button or self::input]" + named));
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  void pressWithShift(CharSequence... keys) {
    new Actions(driver).keyDown(Keys.SHIFT).sendKeys(keys).keyUp(Keys.SHIFT).perform();
  }

  /** What a screen reader would call the element that has the focus. */
  String focused() {
    return driver.switchTo().activeElement().getAccessibleName();
  }

  /** Presses Tab until the focus is on something whose name begins so. */
  void tabTo(String name) {
    for (int stops = 0; !focused().startsWith(name); stops++) {
      assertThat(stops).as("tab stops before '%s'", name).isLessThan(MOST_TAB_STOPS);
      press(Keys.TAB);
    }
  }

  /** Uses a button or a link by keyboard alone. */
  void enter(String name) {
    tabTo(name);
    press(Keys.ENTER);
  }

  /** Returns when the page has had two more answers from this path of the API. */
  void awaitRefresh(String path) {
    script("performance.clearResourceTimings()");
    String answers =
        "return performance.getEntriesByType('resource')"
            + ".filter(one => one.name.endsWith(arguments[0])).length";
    patiently().until(() -> (Long) script(answers, path) >= 2);
  }

  /** Errors and violations of the content security policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        // Chromium logs every refusal of the API, and the tests provoke some.
        .filter(line -> !line.matches("\\S+/admin/v1/\\S+ - Failed to load resource.*"))
        .toList();
  }

  /** With {@code -Debb.screenshots=DIR}, saves the page as it is, in the dark, and narrow. */
  void photograph(String name) throws IOException {
    if (SCREENSHOTS != null) {
      save(name);
      prefer("dark");
      save(name + "-dark");
      prefer("light");
      resize(420);
      save(name + "-narrow");
      resize(1280);
    }
  }

  private void save(String name) throws IOException {
    Path dir = Files.createDirectories(Path.of(SCREENSHOTS));
    Files.write(dir.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  private void prefer(String scheme) {
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private void resize(int width) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
