"""Adds up JUnit reports. Usage: count_results.py STATUS_SO_FAR REPORT..."""
import sys
from xml.etree import ElementTree


def main(status: int, reports: list[str]) -> int:
    passed = failed = 0
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            faults = case.findall("failure") + case.findall("error")
            if faults:
                print(f"FAILED {case.get('name')}: {(faults[0].text or '').strip()[-300:]}")
            failed += bool(faults)
            passed += not faults and case.find("skipped") is None
    # A test program that crashes writes no report.
    failed = max(failed, status)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
