define i32 @norm(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2) nounwind {
%v1 = alloca [1 x i64], align 64
%v4 = alloca [8 x double], align 64
%v5 = alloca [1 x i64], align 64
%v29 = alloca [5 x double], align 64
%v50 = alloca [8 x float], align 64
%v51 = alloca [1 x i64], align 64
%v79 = alloca [5 x float], align 64
%v102 = alloca [1 x i64], align 64
store i64 0, ptr %v1, align 1
br label %v2
v2:
%v3 = load i64, ptr %v1, align 1
store <8 x double> <double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000>, ptr %v4, align 1
store i64 0, ptr %v5, align 1
br label %v6
v6:
%v7 = load i64, ptr %v5, align 1
%v8 = mul i64 %v7, 8
%v9 = mul i64 %v3, 101
%v10 = add i64 %v9, %v8
%v11 = getelementptr float, ptr %tensor0, i64 %v10
%v12 = load <8 x float>, ptr %v11, align 1
%v13 = load <8 x double>, ptr %v4, align 1
%v14 = fpext <8 x float> %v12 to <8 x double>
%v15 = fadd contract <8 x double> %v13, %v14
store <8 x double> %v15, ptr %v4, align 1
%v16 = add i64 %v7, 1
store i64 %v16, ptr %v5, align 1
%v17 = icmp slt i64 %v16, 12
br i1 %v17, label %v6, label %v18, !llvm.loop !0
v18:
%v19 = load <8 x double>, ptr %v4, align 1
%v20 = shufflevector <8 x double> %v19, <8 x double> %v19, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
%v21 = shufflevector <8 x double> %v19, <8 x double> %v19, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
%v22 = fadd contract <4 x double> %v20, %v21
%v23 = shufflevector <4 x double> %v22, <4 x double> %v22, <2 x i32> <i32 0, i32 1>
%v24 = shufflevector <4 x double> %v22, <4 x double> %v22, <2 x i32> <i32 2, i32 3>
%v25 = fadd contract <2 x double> %v23, %v24
%v26 = extractelement <2 x double> %v25, i32 0
%v27 = extractelement <2 x double> %v25, i32 1
%v28 = fadd contract double %v26, %v27
store <5 x double> <double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000, double 0x0000000000000000>, ptr %v29, align 1
%v30 = mul i64 %v3, 101
%v31 = add i64 %v30, 96
%v32 = getelementptr float, ptr %tensor0, i64 %v31
%v33 = load <5 x float>, ptr %v32, align 1
%v34 = load <5 x double>, ptr %v29, align 1
%v35 = fpext <5 x float> %v33 to <5 x double>
%v36 = fadd contract <5 x double> %v34, %v35
store <5 x double> %v36, ptr %v29, align 1
%v37 = load <5 x double>, ptr %v29, align 1
%v38 = extractelement <5 x double> %v37, i32 0
%v39 = extractelement <5 x double> %v37, i32 1
%v40 = fadd contract double %v38, %v39
%v41 = extractelement <5 x double> %v37, i32 2
%v42 = fadd contract double %v40, %v41
%v43 = extractelement <5 x double> %v37, i32 3
%v44 = fadd contract double %v42, %v43
%v45 = extractelement <5 x double> %v37, i32 4
%v46 = fadd contract double %v44, %v45
%v47 = fadd contract double %v28, %v46
%v48 = fdiv double %v47, 0x4059400000000000
%v49 = fptrunc double %v48 to float
store <8 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v50, align 1
store i64 0, ptr %v51, align 1
br label %v52
v52:
%v53 = load i64, ptr %v51, align 1
%v54 = mul i64 %v53, 8
%v55 = mul i64 %v3, 101
%v56 = add i64 %v55, %v54
%v57 = getelementptr float, ptr %tensor0, i64 %v56
%v58 = load <8 x float>, ptr %v57, align 1
%v59 = insertelement <8 x float> poison, float %v49, i32 0
%v60 = shufflevector <8 x float> %v59, <8 x float> %v59, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v61 = fsub contract <8 x float> %v58, %v60
%v62 = fmul contract <8 x float> %v61, %v61
%v63 = call <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float> %v62)
%v64 = load <8 x float>, ptr %v50, align 1
%v65 = fadd contract <8 x float> %v64, %v63
store <8 x float> %v65, ptr %v50, align 1
%v66 = add i64 %v53, 1
store i64 %v66, ptr %v51, align 1
%v67 = icmp slt i64 %v66, 12
br i1 %v67, label %v52, label %v68, !llvm.loop !1
v68:
%v69 = load <8 x float>, ptr %v50, align 1
%v70 = shufflevector <8 x float> %v69, <8 x float> %v69, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
%v71 = shufflevector <8 x float> %v69, <8 x float> %v69, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
%v72 = fadd contract <4 x float> %v70, %v71
%v73 = shufflevector <4 x float> %v72, <4 x float> %v72, <2 x i32> <i32 0, i32 1>
%v74 = shufflevector <4 x float> %v72, <4 x float> %v72, <2 x i32> <i32 2, i32 3>
%v75 = fadd contract <2 x float> %v73, %v74
%v76 = extractelement <2 x float> %v75, i32 0
%v77 = extractelement <2 x float> %v75, i32 1
%v78 = fadd contract float %v76, %v77
store <5 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v79, align 1
%v80 = mul i64 %v3, 101
%v81 = add i64 %v80, 96
%v82 = getelementptr float, ptr %tensor0, i64 %v81
%v83 = load <5 x float>, ptr %v82, align 1
%v84 = insertelement <5 x float> poison, float %v49, i32 0
%v85 = shufflevector <5 x float> %v84, <5 x float> %v84, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v86 = fsub contract <5 x float> %v83, %v85
%v87 = fmul contract <5 x float> %v86, %v86
%v88 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v87)
%v89 = load <5 x float>, ptr %v79, align 1
%v90 = fadd contract <5 x float> %v89, %v88
store <5 x float> %v90, ptr %v79, align 1
%v91 = load <5 x float>, ptr %v79, align 1
%v92 = extractelement <5 x float> %v91, i32 0
%v93 = extractelement <5 x float> %v91, i32 1
%v94 = fadd contract float %v92, %v93
%v95 = extractelement <5 x float> %v91, i32 2
%v96 = fadd contract float %v94, %v95
%v97 = extractelement <5 x float> %v91, i32 3
%v98 = fadd contract float %v96, %v97
%v99 = extractelement <5 x float> %v91, i32 4
%v100 = fadd contract float %v98, %v99
%v101 = fadd contract float %v78, %v100
store i64 0, ptr %v102, align 1
br label %v103
v103:
%v104 = load i64, ptr %v102, align 1
%v105 = mul i64 %v104, 8
%v106 = mul i64 %v3, 101
%v107 = add i64 %v106, %v105
%v108 = getelementptr float, ptr %tensor0, i64 %v107
%v109 = load <8 x float>, ptr %v108, align 1
%v110 = insertelement <8 x float> poison, float %v49, i32 0
%v111 = shufflevector <8 x float> %v110, <8 x float> %v110, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v112 = fsub contract <8 x float> %v109, %v111
%v113 = fmul contract float %v101, 0x3f8446f860000000
%v114 = call float @llvm.arithmetic.fence.f32(float %v113)
%v115 = fadd contract float %v114, 0x3ee4f8b580000000
%v116 = call float @llvm.sqrt.f32(float %v115)
%v117 = insertelement <8 x float> poison, float %v116, i32 0
%v118 = shufflevector <8 x float> %v117, <8 x float> %v117, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v119 = fdiv <8 x float> %v112, %v118
%v120 = getelementptr float, ptr %tensor1, i64 %v105
%v121 = load <8 x float>, ptr %v120, align 1
%v122 = fmul contract <8 x float> %v119, %v121
%v123 = call <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float> %v122)
%v124 = mul i64 %v3, 101
%v125 = add i64 %v124, %v105
%v126 = getelementptr float, ptr %tensor2, i64 %v125
store <8 x float> %v123, ptr %v126, align 1
%v127 = add i64 %v104, 1
store i64 %v127, ptr %v102, align 1
%v128 = icmp slt i64 %v127, 12
br i1 %v128, label %v103, label %v129, !llvm.loop !2
v129:
%v130 = mul i64 %v3, 101
%v131 = add i64 %v130, 96
%v132 = getelementptr float, ptr %tensor0, i64 %v131
%v133 = load <5 x float>, ptr %v132, align 1
%v134 = insertelement <5 x float> poison, float %v49, i32 0
%v135 = shufflevector <5 x float> %v134, <5 x float> %v134, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v136 = fsub contract <5 x float> %v133, %v135
%v137 = fmul contract float %v101, 0x3f8446f860000000
%v138 = call float @llvm.arithmetic.fence.f32(float %v137)
%v139 = fadd contract float %v138, 0x3ee4f8b580000000
%v140 = call float @llvm.sqrt.f32(float %v139)
%v141 = insertelement <5 x float> poison, float %v140, i32 0
%v142 = shufflevector <5 x float> %v141, <5 x float> %v141, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v143 = fdiv <5 x float> %v136, %v142
%v144 = getelementptr float, ptr %tensor1, i64 96
%v145 = load <5 x float>, ptr %v144, align 1
%v146 = fmul contract <5 x float> %v143, %v145
%v147 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v146)
%v148 = mul i64 %v3, 101
%v149 = add i64 %v148, 96
%v150 = getelementptr float, ptr %tensor2, i64 %v149
store <5 x float> %v147, ptr %v150, align 1
%v151 = add i64 %v3, 1
store i64 %v151, ptr %v1, align 1
%v152 = icmp slt i64 %v151, 21
br i1 %v152, label %v2, label %v153, !llvm.loop !3
v153:
ret i32 0
}
declare <8 x float> @llvm.arithmetic.fence.v8f32(<8 x float>)
declare <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float>)
declare float @llvm.arithmetic.fence.f32(float)
declare float @llvm.sqrt.f32(float)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
