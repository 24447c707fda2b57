-- Table 1 of Ma, Dima, Barkey and Hinrichs, with the head baseline, the kernel model and unseen heads:
-- means and standard deviations over the seeds.
select * from classifier_summary;
