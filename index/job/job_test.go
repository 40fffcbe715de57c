package job

import "testing"

func TestSlurmLimit(t *testing.T) {
	t.Setenv("SLURM_CPUS_ON_NODE", "4")
	for _, test := range []struct {
		perNode, perCPU string
		want            uint64
	}{{"", "", 0}, {"", "500", 2000}, {"300", "", 300}, {"300", "500", 300}, {"64000", "500", 2000}, {"0", "500", 2000}} {
		t.Setenv("SLURM_MEM_PER_NODE", test.perNode)
		t.Setenv("SLURM_MEM_PER_CPU", test.perCPU)
		if got, _ := fromSlurm(); got != test.want<<20 {
			t.Errorf("%+v: got %d MiB", test, got>>20)
		}
	}
}
