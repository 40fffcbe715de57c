package job

import "testing"

func TestSlurmLimit(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "")
	t.Setenv("SLURM_MEM_PER_CPU", "500")
	t.Setenv("SLURM_CPUS_ON_NODE", "4")
	if got, _ := fromSlurm(); got != 2000<<20 {
		t.Errorf("for each CPU: got %d", got)
	}
	t.Setenv("SLURM_MEM_PER_NODE", "300")
	if got, _ := fromSlurm(); got != 300<<20 {
		t.Errorf("for the node: got %d", got)
	}
}
