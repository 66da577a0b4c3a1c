from tests import base
from tools import make_jobs


class MakeJobsTest(base.TestCase):
    def test_zuul_d_is_current(self):
        for name, text in make_jobs.render().items():
            self.assertEqual(text, (make_jobs.FOLDER / name).read_text(),
                             'run "python -m tools.make_jobs"')
